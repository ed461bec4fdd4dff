"""The conditions of a user's operation."""

import itertools
import math
import re
from typing import Any

from golden.conditions.geometry import axes_class, size_class
from golden.conditions.rules import Row, Rule
from golden.conditions.vocabulary import Condition, Conditions
from golden.custom import values
from golden.custom.declaration import MOST_VALUES, Custom, MistakeError, Operand
from golden.custom.lengths import BROADCASTS, CLASSES, Shapes, class_of
from golden.custom.shapes import LEADING
from golden.dtypes import BY_NAME, Dtype

MOST_CONDITIONS = 96


def word_for(value: Any) -> str:
    return re.sub(r"[^\w.+-]+", "_", str(value)).strip("_")[:60] or "empty"


class CustomVocabulary(Conditions):
    def __init__(self, d: Custom) -> None:
        super().__init__()
        self.declaration = d
        self.crowded: list[Rule] = []  # Two operands have hard values at once.
        self.listed: list[tuple[str, str]] = []  # The values of attributes, and the sizes.

        self._define("dtype", [each.name for each in d.dtypes])
        self._add("", "", "size")
        if d.has_leading:
            self._define("leading.rank", ["0", "1", "2", "3+"], is_geometric=True)
            self._define("leading.count", ["0", *CLASSES], is_geometric=True)
        for name in d.lengths:
            listed = list(map(str, d.sizes.get(name, ())))
            classes = (
                listed
                if 0 < len(listed) <= MOST_VALUES
                else ["0"] * ("0" in listed) + list(CLASSES)
            )
            self._define(f"{name}.length", classes, is_geometric=True)
            self.listed += [(f"{name}.length", each) for each in listed if classes is listed]
        if len(d.lengths) + d.has_leading > 1:
            self._define("any.lengths", ["distinct", "equal"], is_geometric=True)
        for o in d.operands:
            self._add_operand(o)
        for name, given in d.attributes.items():
            words = list(map(word_for, given))
            is_clear = len(set(words)) == len(words)
            words = words if is_clear else [f"{word}_{i}" for i, word in enumerate(words)]
            self._define(self._name_of(name), words, is_geometric=name in d.shaping)
            self.listed += [(self._name_of(name), word) for word in words]
        if len(self.conditions) > MOST_CONDITIONS:
            raise MistakeError(f"{d.name} has over {MOST_CONDITIONS} conditions")
        floats = [o.name for o in d.operands if all(t.is_float for t in o.dtypes or d.dtypes)]
        for pair in itertools.combinations(floats, 2):
            terms = (
                (f"{n}.values", frozenset(self.values[f"{n}.values"]) - values.MILD) for n in pair
            )
            self.crowded.append(Rule(tuple(terms)))

    @staticmethod
    def _name_of(attribute: str) -> str:
        return attribute + ".value" * (attribute in ("dtype", "size", "form", "operation"))

    def _define(self, name: str, classes: list[str], is_geometric: bool = False) -> None:
        self.define(Condition(name, "", "", Rule(()), is_geometric), classes)

    def _add_operand(self, o: Operand) -> None:
        d, name = self.declaration, o.name
        if len(o.dtypes) > 1:
            self._define(f"{name}.dtype", [each.name for each in o.dtypes])
        if d.broadcast and LEADING in o.pattern:
            self._define(f"{name}.broadcast", list(BROADCASTS), is_geometric=True)
        self._add_tensor(name, "")
        # Whatever else it takes, a tensor of one element is dense.
        barred = [f"@.layout!={','.join(o.layouts)}&@.axes!=0"]
        barred += ["@.layout=expanded"] * (o.is_written or o.is_distinct)
        barred += {1: [], 16: ["@.alignment=element"], 64: ["@.alignment!=64"]}[d.alignment]

        kinds = {each.name: values.kinds_of(o, each) for each in o.dtypes or d.dtypes}
        every = [kind for kind in values.KINDS if any(kind in each for each in kinds.values())]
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

    def attributes(self, row: Row) -> dict[str, Any]:
        return {
            name: given[self.values[self._name_of(name)].index(row[self._name_of(name)])]
            for name, given in self.declaration.attributes.items()
        }

    def geometric(self, s: Shapes) -> Row:
        d, count = self.declaration, math.prod(s.leading)
        long = [n for n in (count, *(s.lengths[name] for name in d.lengths)) if n > 1]
        row = {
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
            row[f"{o.name}.broadcast"] = s.broadcasts.get(o.name, "none")
        for name in d.shaping:
            words = self.values[self._name_of(name)]
            row[self._name_of(name)] = words[d.attributes[name].index(s.lengths[name])]
        return {name: value for name, value in row.items() if value in self.values.get(name, ())}
