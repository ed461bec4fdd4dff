"""The conditions of an operation, and the rules about them that follow from its signature."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from golden.conditions.rules import Row, Rule, parse
from golden.dtypes import ALL
from golden.signature import BROADCAST, INDICES, MAY_BE_NUMBER, Signature

_DTYPES = "float32 float64 float16 bfloat16 int32 int64 int16 int8 uint8 bool"

# Each aspect's name and values, where @ stands for an operand's name. The simplest value is first,
# because fuzzing shrinks toward it. Users' files hold these words, and the rows their positions.
GEOMETRIC = {
    "form": ("form", "plain in-place gradient"),
    "rank": ("rank", "0 1 2 3 4 5-6 7-8 9+"),
    "size": ("size", "0 1 2-63 64-4095 4096-65535 64K-1M 1M+"),
    "row": ("row", "1 2-7 8n 9-63 64n 65+"),
    "kind": ("@", "tensor number"),
    "broadcast": ("@.broadcast", "none leading middle trailing all around"),
    "own-rank": ("@.rank", "full lower"),
    "axes": ("@.axes", "0 1 2 3+"),
    "axis": ("@", "first middle last"),
    "axis-length": ("@.length", "1 2-16 17-255 256-32767 32K+"),
    "index-kind": ("@", "tensor list"),
    "index-count": ("@.count", "0 1 2 3-31 32-255 256+"),
    "index-repeats": ("@.repeats", "none few many"),
    "index-density": ("@.density", "sparse dense most all"),
    "sum": ("sum", "none 1-16 17-256 257-65535 64K+"),
    "tiles": ("tiles", "none whole past mixed"),
    "launch": ("launch", "none last first middle outer index"),
    "unit-strides": ("unit-strides", "none usual odd"),
    "expansion": ("@.expanded", "none axis before after around"),
}
_ASPECTS = GEOMETRIC | {
    "dtype": ("dtype", _DTYPES),
    "cast-from": ("dtype", f"{_DTYPES} float8_e4m3fn float8_e5m2"),
    "cast-to": ("to", f"{_DTYPES} float8_e4m3fn float8_e5m2"),
    "type": ("@.type", "float int bool"),
    "layout": ("@.layout", "dense padded gapped transposed permuted reversed expanded"),
    "alignment": ("@.alignment", "64 16 element"),
    "values": ("@.values", "ordinary zero extreme subnormal infinite nan payload lowest"),
    "mask-density": ("@.density", "some none all"),
    "axis-sign": ("@.sign", "positive negative"),
    "axis-kind": ("@.kind", "int tensor"),
    "index-dtype": ("@.dtype", "int64 int32"),
    "index-order": ("@.order", "single run ascending descending shuffled"),
    "index-sign": ("@.sign", "positive negative mixed"),
    "terms": ("sum.terms", "exact rounded"),
    "function": ("@", "affine square identity previous"),
    "function-form": ("@.form", "element block"),
    "relation": ("@.relation", "independent equal neighbours opposite same"),
}

# What no call can have, with the reasons.
_ONLY_IN_FLOATS = "subnormal,infinite,nan,payload"
_OF_CALLS = {
    "size=0": "No element can be wrong. The cases of tensor.empty are for these.",
    "form=gradient&dtype!=floats": "Only floats have gradients.",
}
_OF_LAYOUTS = {
    "@.axes=0&@.layout!=dense": "One element has only one layout.",
    "@.axes=1&@.layout=padded,transposed": "These layouts need two axes longer than 1.",
    "@.axes=1,2&@.layout=permuted": "This one needs three.",
}
_OF_DATA = {
    "dtype=bool&@.values!=ordinary": "A bool has no hard values.",
    f"dtype=integers&@.values={_ONLY_IN_FLOATS}": "Only floats have these values.",
    "dtype!=int32,int64,int16,int8&@.values=lowest": "Only signed integers have it.",
}
_OF_NUMBERS = {
    "@=number&@.values=payload": "Python does not promise to keep a NaN's payload.",
    "@.type=bool&@.values!=ordinary": "A bool has no hard values.",
    f"@.type=int&@.values={_ONLY_IN_FLOATS}": "Only floats have these values.",
}
_OF_STORED = (_OF_DATA | _OF_NUMBERS) | {
    "@.type=int&dtype=float32,float64,bfloat16&@.values=extreme": "An int of 64 bits is not that "
    "large.",
}
_OF_INDICES = {
    "@.count=0": "Nothing is selected. The cases of tensor.empty and tensor.fresh are for these.",
    "@.count=1&@.order!=single": "One position has no order.",
    "@.count!=1&@.order=single": "That is an index of one position.",
    "@.count=2&@.repeats=none&@.order=shuffled": "Two elements ascend or descend.",
    "@.repeats!=none&@.order=run": "A run has no repeats.",
    "@.density=all&@.repeats=none&@.order=ascending": "All positions in ascending order are a run.",
    "@.count=1&@.repeats=none&@.sign=mixed": "One element has one sign.",
    "@.axes=1&@.layout=expanded&@.count!=1": "That is one element, repeated.",
    "@.axes=1&@.layout=expanded&@.sign=mixed": "That is one element, repeated.",
}
_OF_ROLES = {
    "data": _OF_DATA,
    "data-or-sign": {f"@=tensor&{when}": reason for when, reason in _OF_DATA.items()}
    | _OF_NUMBERS
    | {"@.type=float&@.values=lowest": "Only signed integers have it."},
    **dict.fromkeys(("data-or-value", "value", "source"), _OF_STORED),
    **dict.fromkeys(INDICES, _OF_INDICES),
    "mask": {
        "@.axes=0&@.density=some": "One element is true or false.",
        "@.axes=1&@.layout=expanded&@.density=some": "That is one element, repeated.",
    },
    "dout": _OF_DATA
    | {
        "dtype=float16,bfloat16&sum=257-65535,64K+&@.layout=expanded": "So many equal terms do not "
        "add up exactly in 16 bits."
    },
}


@dataclass(frozen=True)
class Condition:
    name: str
    aspect: str
    operand: str  # Empty if it is about the whole call.
    applies: Rule  # Its terms are all geometric.
    is_geometric: bool  # It follows from the shapes.


class Conditions:
    def __init__(self) -> None:
        self.conditions: list[Condition] = []
        self.values: dict[str, list[str]] = {}
        self.infeasible: list[Rule] = []
        self.unusual: list[Rule] = []  # Many ports cannot be asked such a call.
        self.views: list[Rule] = []  # A framework without views cannot.
        self.listed: list[tuple[str, str]] = []  # The values of attributes, and the sizes.
        self.pairs_only = {("size", "1M+")}  # So costly that they count in no triple.

    def rules(self, texts: Mapping[str, str] | Iterable[str], operand: str = "") -> list[Rule]:
        """From each rule's conditions, and its text if it has one."""
        given = texts if isinstance(texts, Mapping) else dict.fromkeys(texts, "")
        return [parse(when.replace("@", operand), self.values, given[when]) for when in given]

    def encode(self, row: Row) -> str:
        """A hexadecimal digit for each condition: its value's position, or f if it has none."""
        return "".join(
            [
                f"{own.index(row[name]):x}" if name in row else "f"
                for name, own in self.values.items()
            ]
        )

    def decode(self, digits: str) -> Row:
        """The rows of an earlier edition lack the last conditions."""
        pairs = zip(self.values.items(), digits, strict=False)
        return {name: own[int(digit, 16)] for (name, own), digit in pairs if digit != "f"}

    def define(self, condition: Condition, values: Iterable[str]) -> None:
        self.conditions.append(condition)
        self.values[condition.name] = list(values)

    def _add(self, operand: str, applies: str, *aspects: str) -> None:
        (rule,) = self.rules([applies], operand)
        for aspect in aspects:
            name, values = _ASPECTS[aspect]
            name = name.replace("@", operand)
            self.define(Condition(name, aspect, operand, rule, aspect in GEOMETRIC), values.split())

    def _add_tensor(self, name: str, applies: str) -> None:
        self._add(name, applies, "layout", "alignment", "axes")
        self.unusual += self.rules(["@.layout=reversed"], name)
        self.views += self.rules(["@.layout!=dense", "@.alignment!=64"], name)
        self.infeasible += self.rules(_OF_LAYOUTS, name)

    def _add_geometry(self) -> None:
        self._add("", "", "tiles", "launch", "unit-strides")
        self.views += self.rules(["unit-strides=odd"])
        self.pairs_only |= {("launch", each) for each in self.values["launch"][1:]}

    def _add_expansion(self, name: str) -> None:
        self._add(name, "", "expansion")
        self.views += self.rules(["@.expanded!=none"], name)
        both = ["@.expanded=none&@.layout=expanded", "@.expanded!=none&@.layout!=expanded"]
        self.infeasible += self.rules(dict.fromkeys(both, "The two say the same."), name)

    def _add_relation(self, first: str, name: str, applies: str) -> None:
        """How the elements of `name` stand to those of `first`."""
        self._add(name, applies, "relation")
        barred = {
            "dtype=bools&@.relation=neighbours": "A bool has no such values.",
            "dtype=unsigned&@.relation=opposite": "Only a number with a sign has one.",
        }
        for aspect, when in (
            ("values", "!=independent"),
            ("layout", "=same"),
            ("alignment", "=same"),
        ):
            for value in self.values[f"{first}.{aspect}"]:
                differs = f"@.relation{when}&{first}.{aspect}={value}&@.{aspect}!={value}"
                barred[differs] = "The two share that."
        shapes = [f"{each}.{aspect}" for each in (first, name) for aspect in ("broadcast", "rank")]
        for each in (each for each in [*shapes, name] if each in self.values):
            barred[f"@.relation=same&{each}!={self.values[each][0]}"] = "It is one tensor."
        self.infeasible += self.rules(barred, name)


class Vocabulary(Conditions):
    """Those of a signature. The form is first."""

    def __init__(self, signature: Signature) -> None:
        super().__init__()
        self.signature = signature
        self.slow: list[Rule] = []  # Such a call takes seconds in Python.

        self._add("", "", "form", "cast-from" if signature.named("dtype") else "dtype")
        self._add("", "", "rank", "size", "row")
        self.infeasible += self.rules(_OF_CALLS)
        if signature.accepted != ALL:
            accepted = ",".join(dtype.name for dtype in signature.accepted)
            self.infeasible += self.rules({f"dtype!={accepted}": "It is refused."})
        for name, role in signature.operands(signature.gradient).items():
            self._add_operand(name, role)
            self.infeasible += self.rules(_OF_ROLES.get(role, {}), name)
        self.infeasible += self.rules(
            {"form=in-place&x.layout=expanded": "An output that overlaps itself is refused."}
        )

        # These came with edition 3, so they are last.
        self._add_geometry()
        self.pairs_only |= {("tiles", each) for each in self.values["tiles"][1:]}
        for name in signature.named("element-index"):
            self._add_expansion(name)
            self.infeasible += self.rules(
                {"@.expanded=axis&@.sign=mixed": "A line is one element, repeated."}, name
            )
        for name in signature.named("data-or-sign", "data-or-value"):
            self._add_relation("x", name, f"form=plain&{name}=tensor")

    def _add_index(self, name: str) -> None:
        as_tensor = "@=tensor" if name in self.signature.two_forms else ""
        if as_tensor:
            self._add(name, "", "index-kind")
            self.unusual += self.rules(["@=list"], name)
        self._add(name, as_tensor, "index-dtype")
        self._add(name, "", "index-sign", "index-order", "index-count", "index-repeats")
        self._add(name, "", "index-density")
        self._add_tensor(name, as_tensor)

    def _add_operand(self, name: str, role: str) -> None:
        signature = self.signature
        if role in MAY_BE_NUMBER:
            self._add(name, "", "kind")
            self._add(name, "@=number", "type")
        if role in INDICES:
            self._add_index(name)
        elif role == "axis":
            self._add(name, "", "axis", "axis-sign", "axis-length")
            if name in signature.two_forms:
                self._add(name, "", "axis-kind")
                self.unusual += self.rules(["@.kind=tensor"], name)
        elif role == "function":
            self._add(name, "", "function", "function-form")
            self.unusual += self.rules(["@.form=block"], name)
            self.slow += self.rules(["size=1M+&@.form=element"], name)
        elif role == "dout":
            self._add("", "form=gradient", "sum")
            self._add("", "sum!=none", "terms")
            self._add_tensor(name, "form=gradient")
            self._add(name, "sum=none", "values")
        elif role in ("dtype", "value"):
            self._add(name, "", "cast-to" if role == "dtype" else "values")
        else:
            as_tensor = "@=tensor" if role in MAY_BE_NUMBER else ""
            if len(signature.named(*BROADCAST)) > 1 and not (signature.keeps_shape and name == "x"):
                self._add(name, as_tensor, "broadcast", "own-rank")
            self._add_tensor(name, as_tensor)
            self._add(name, "", "mask-density" if role == "mask" else "values")
