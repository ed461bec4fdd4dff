"""The conditions of a user's operation."""

import itertools
import math

from golden.call import Arguments
from golden.conditions import observe
from golden.conditions.geometry import (
    axes_class,
    axis_class,
    broadcast_class,
    long_axes,
    size_class,
)
from golden.conditions.rules import Row, Rule
from golden.conditions.vocabulary import Condition, Conditions
from golden.custom import values
from golden.custom.declaration import Custom, MistakeError, Operand
from golden.custom.lengths import CLASSES, Shapes, class_of, leading_of, shapes_of
from golden.custom.options import MOST_VALUES
from golden.custom.shapes import LEADING
from golden.dtypes import BY_NAME, Dtype
from golden.tensor import Tensor

MOST_CONDITIONS = 96
_TAKEN = ("dtype", "size", "form", "operation", "rank", "row", "tiles", "launch")


class CustomVocabulary(Conditions):
    def __init__(self, d: Custom) -> None:
        super().__init__()
        self.declaration = d
        self.crowded: list[Rule] = []  # Two operands have hard values at once.

        self._define("dtype", [each.name for each in d.dtypes])
        self._add_shapes()
        if d.axis:
            self._add("axis", "", "axis")
        for name in d.lengths:
            listed = list(map(str, d.sizes.get(name, ())))
            classes = (
                listed
                if 0 < len(listed) <= MOST_VALUES
                else ["0"] * ("0" in listed) + list(CLASSES)
            )
            self._define(f"{name}.length", classes, is_geometric=True)
            self.listed += [(f"{name}.length", each) for each in listed if classes is listed]
        if len(d.lengths) + (d.has_leading and not d.exact) > 1:
            self._define("any.lengths", ["distinct", "equal"], is_geometric=True)
        for o in d.operands:
            self._add_operand(o)
        for name, words in d.attributes.items():
            self._define(self.name_of(name), list(words), is_geometric=name in d.shaping)
            self.listed += [(self.name_of(name), word) for word in words]
        if len(self.conditions) > MOST_CONDITIONS:
            raise MistakeError(f"{d.name} has over {MOST_CONDITIONS} conditions")
        floats = [o.name for o in d.operands if all(t.is_float for t in o.dtypes or d.dtypes)]
        for pair in itertools.combinations(floats, 2):
            terms = (
                (f"{n}.values", frozenset(self.values[f"{n}.values"]) - values.MILD) for n in pair
            )
            self.crowded.append(Rule(tuple(terms)))
        self.infeasible += [] if d.exact else self.declared_infeasible()

    def declared_infeasible(self) -> list[Rule]:
        """All conditions must be defined by now."""
        return self.rules(dict.fromkeys(self.declaration.without, "The declaration says so."))

    def name_of(self, attribute: str) -> str:
        """That of its condition."""
        if attribute == "axis" and self.declaration.axis:
            return "axis.form"
        return attribute + ".value" * (attribute in _TAKEN)

    def _add_shapes(self) -> None:
        self._add("", "", "size")
        if self.declaration.has_leading:
            self._define("leading.rank", ["0", "1", "2", "3+"], is_geometric=True)
            self._define("leading.count", ["0", *CLASSES], is_geometric=True)
        if self.declaration.axis:
            self._define("trailing.count", ["0", *CLASSES], is_geometric=True)

    def _kinds_of(self, o: Operand, dtype: Dtype) -> list[str]:
        return values.kinds_of(o, dtype)

    def _define(self, name: str, classes: list[str], is_geometric: bool = False) -> None:
        self.define(Condition(name, "", "", Rule(()), is_geometric), classes)

    def _add_operand(self, o: Operand) -> None:
        d, name = self.declaration, o.name
        if len(o.dtypes) > 1:
            self._define(f"{name}.dtype", [each.name for each in o.dtypes])
        if d.broadcast and LEADING in o.pattern:
            self._add(name, "", "broadcast", "own-rank")
        self._add_tensor(name, "")
        # Whatever else it takes, a tensor of one element is dense.
        barred = [f"@.layout!={','.join(o.layouts)}&@.axes!=0"]
        barred += ["@.layout=expanded"] * (o.is_written or o.is_distinct)
        barred += {1: [], 16: ["@.alignment=element"], 64: ["@.alignment!=64"]}[d.alignment]

        kinds = {each.name: self._kinds_of(o, each) for each in o.dtypes or d.dtypes}
        floats_first = sorted(kinds, key=lambda each: not BY_NAME[each].is_float)
        every = list(dict.fromkeys(kind for each in floats_first for kind in kinds[each]))
        self._define(f"{name}.values", every := every[:MOST_VALUES])
        chooser = "@.dtype" if o.dtypes else "dtype"
        for dtype, own in kinds.items():
            if lacking := [kind for kind in every if kind not in own]:
                barred.append(f"{chooser}={dtype}&@.values={','.join(lacking)}")
        self.infeasible += self.rules(barred, name)

    def dtype_of(self, o: Operand, row: Row) -> Dtype:
        if len(o.dtypes) == 1:
            return o.dtypes[0]
        return BY_NAME[row[f"{o.name}.dtype" if o.dtypes else "dtype"]]

    def geometric(self, s: Shapes) -> Row:
        d, count, axis = self.declaration, math.prod(s.leading), len(s.leading)
        long = [
            n for n in (count * (not d.exact), *(s.lengths[name] for name in d.lengths)) if n > 1
        ]
        row = {
            "axis": ("first", "middle", "last")[axis_class(axis, axis + 1 + len(s.trailing))],
            "trailing.count": class_of(math.prod(s.trailing)),
            "size": self.values["size"][size_class(s.size)],
            "leading.rank": str(len(s.leading)) if len(s.leading) < 3 else "3+",
            "leading.count": class_of(count),
            "any.lengths": "equal" if len(set(long)) < len(long) else "distinct",
        }
        for name in d.lengths:
            n = s.lengths[name]
            row[f"{name}.length"] = (
                str(n) if str(n) in self.values[f"{name}.length"] else class_of(n)
            )
        for o in d.operands:
            row[f"{o.name}.axes"] = self.values[f"{o.name}.axes"][axes_class(s.tensors[o.name])]
            if kinds := self.values.get(f"{o.name}.broadcast"):
                own = leading_of(o.pattern, s.tensors[o.name], axis)
                kept, axes = long_axes(own) << axis - len(own), long_axes(s.leading)
                row[f"{o.name}.broadcast"] = kinds[broadcast_class(axes - kept, axes)]
                row[f"{o.name}.rank"] = "full" if len(own) == axis else "lower"
        for name in d.shaping:
            words = (word for word, each in d.attributes[name].items() if each == s.lengths[name])
            row[self.name_of(name)] = next(words, "")
        return {name: value for name, value in row.items() if value in self.values.get(name, ())}

    def observed(self, arguments: Arguments, operands: dict[str, Tensor]) -> Row:
        """Those that can be told from a call which no row made. A number is among `operands`."""
        d, s = self.declaration, shapes_of(self.declaration, arguments)
        row = self.geometric(s) if s else {}
        for name, t in operands.items():
            row[name] = "tensor" if isinstance(arguments[name], Tensor) else "number"
            row[f"{name}.layout"] = observe.layout_of(t)
            row[f"{name}.alignment"] = observe.alignment_of(t)
            row[f"{name}.values"] = observe.hardest_values(t)
            row[f"{name}.dtype"] = t.dtype.name
        for name, given in arguments.items():
            row |= {name: "none"} if given is None and name not in d.attributes else {}
            for word, value in d.attributes.get(name, {}).items():
                row |= {self.name_of(name): word} if repr(value) == repr(given) else {}
        return {name: value for name, value in row.items() if value in self.values.get(name, ())}
