"""The conditions of an exact operation. It has no tracing to pay for, so it has more of them."""

import math

from golden.conditions.geometry import CLASSES_OF_SHAPE, expansion_class
from golden.conditions.rules import Row
from golden.custom.declaration import Custom, Operand
from golden.custom.lengths import Shapes
from golden.custom.shapes import LEADING
from golden.custom.vocabulary import CustomVocabulary
from golden.dtypes import Dtype
from golden.exact import values
from golden.exact.declaration import Exactness

_OF_LINES = {
    "@.order!=mixed&#.length=1": "One element has no order.",
    "@.order!=mixed&#.length=2-7,8x,9-63&size=4096-65535,64K-1M": "So many short lines have every "
    "order when they are mixed.",
    "@.order!=mixed,edge&size=64K-1M": "Such a call is stored whole, and would be large.",
    "@.order=positive,negative&dtype=unsigned": "Only a number with a sign has one.",
}


class ExactVocabulary(CustomVocabulary):
    def __init__(self, d: Custom, exact: Exactness) -> None:
        self.exact = exact
        super().__init__(d)
        first, *others = d.operands
        for o in others[:1]:
            if (
                d.broadcast
                and o.pattern == first.pattern
                and not (o.dtypes or o.range or first.range)
            ):
                self._add_relation(first.name, o.name, "")
        self.infeasible += self.rules({"size=0": "No element can be wrong."})
        self.infeasible += self.declared_infeasible()
        self.pairs_only |= {
            ("size", "64K-1M"),
            *((f"{n}.length", c) for n in d.lengths for c in ("1024x", "8193-65535", "64K+")),
        }

        # What makes a call rely on a clause above core, whatever the operation.
        self.above_core = self.rules(
            f"{name}={kind}"
            for name, own in self.values.items()
            for kind in ["payload" if exact.only_moves else "subnormal"]
            if name.endswith(".values") and kind in own
        )

    def _add_shapes(self) -> None:
        self._add("", "", "rank", "size", "row")
        self._add_geometry()

    def _kinds_of(self, o: Operand, dtype: Dtype) -> list[str]:
        if o.range or o.is_distinct:
            return super()._kinds_of(o, dtype)
        return values.kinds_of(dtype, self.exact.only_moves)

    def _add_operand(self, o: Operand) -> None:
        d, name = self.declaration, o.name
        super()._add_operand(o)
        if forms := self.exact.forms.get(name):
            self._define(name, forms, is_geometric=True)
            barred = ["@!=tensor&@.alignment!=64" if "tensor" in forms else "@.alignment!=64"]
            barred += ["@=none&@.values!=ordinary"] * ("none" in forms)
            barred += ["@=number&@.values=payload"] * ("number" in forms and self.exact.only_moves)
            self.infeasible += self.rules(dict.fromkeys(barred, "It is no tensor."), name)
        if name in d.indices_along_axis[:1]:
            self._add_expansion(name)
        if name in self.exact.lines:
            self._define(f"{name}.order", list(values.ORDERS))
            length = d.axis or o.pattern[-1].text
            own = {when.replace("#", length): why for when, why in _OF_LINES.items()}
            self.infeasible += self.rules(own, name)

    def geometric(self, s: Shapes) -> Row:
        d, row = self.declaration, super().geometric(s)
        tensors = [o for o in d.operands if o.name not in s.forms]
        shapes = [s.tensors[o.name] for o in tensors if LEADING in o.pattern or not d.has_leading]
        shapes += [s.leading] * d.broadcast
        main = max(shapes, key=lambda shape: (math.prod(shape), len(shape)))
        classes = {name: of(main) for name, of in CLASSES_OF_SHAPE.items() if name != "size"}
        classes["unit-strides"] = any(1 in s.tensors[o.name] for o in tensors) * (
            1 + s.has_odd_strides
        )
        for name in d.indices_along_axis[:1]:
            classes[f"{name}.expanded"] = expansion_class(s.expanded, len(s.leading))
        row |= {name: self.values[name][position] for name, position in classes.items()}
        return row | {name: s.forms.get(name, "tensor") for name in self.exact.forms}
