"""A user's declaration, once it has been checked."""

import inspect
import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from golden.clauses import CLAUSES, LEVELS, Clause
from golden.custom.options import among, dtypes_in, is_attribute, is_whole, keyed, listed, require
from golden.custom.shapes import LEADING, TRAILING, Length, MistakeError, Pattern, parse_shapes
from golden.dtypes import INT32, INT64, Dtype
from golden.exact import declaration as exact

__all__ = ["Custom", "MistakeError", "Operand"]

LAYOUTS = ("dense", "padded", "gapped", "transposed", "permuted", "reversed", "expanded")
BOUNDS = ("core", "strict")  # The levels that have one.
MOST_ARGUMENTS, MOST_OUTPUTS, MOST_LENGTHS = 16, 8, 12
AXES = {"positive": lambda axis: axis, "negative": lambda axis, rank: axis - rank}
CLAUSE = "result.bound"
CLAUSES[CLAUSE] = Clause(
    "core",
    None,
    "A call succeeds, changes only its outputs, and gives each element within the bound that "
    "follows from the model. That allows for any order of summing, for rounding at each step, and "
    "for a GPU's fast functions.",
)


@dataclass(frozen=True)
class Operand:
    name: str
    pattern: Pattern
    dtypes: list[Dtype]  # None are listed if it has the operation's.
    range: tuple[float | Length, float | Length] | None
    is_distinct: bool
    is_written: bool
    is_index: bool
    layouts: list[str]


def _word_for(value: Any) -> str:
    return re.sub(r"[^\w.+-]+", "_", str(value), flags=re.ASCII).strip("_")[:60] or "empty"


class Custom:
    """opconform.operation() has the options."""

    def __init__(self, model: Callable[..., Any], place: tuple[str, int], **options: Any) -> None:
        self.model, self.place, self.name = model, place, model.__name__
        self.parameters = inspect.signature(model).parameters
        for name in (self.name, *self.parameters):
            is_plain = re.fullmatch(r"[A-Za-z]\w{0,49}", name, re.ASCII)
            require(
                is_plain, f"{name!r} must be up to 50 letters, digits or _, with a letter first"
            )
        for each in self.parameters.values():
            require(
                each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD),
                f"a model cannot take {each}",
            )
        require(
            len(self.parameters) <= MOST_ARGUMENTS,
            f"a model takes at most {MOST_ARGUMENTS} arguments",
        )

        patterns, results = parse_shapes(options["shapes"])
        require(
            len(patterns) <= len(self.parameters),
            f"the shapes are of {len(patterns)} operands, "
            f"but {self.name} takes {len(self.parameters)}",
        )
        self.dtypes, self.broadcast = dtypes_in(options["dtypes"], "dtypes"), options["broadcast"]
        names = [f"out{i}" for i in range(len(results))] if len(results) != 1 else ["out"]
        self.results = {
            name + "_" * (name in self.parameters): pattern
            for name, pattern in zip(names, results, strict=True)
        }
        self.axis = next((each[1].text for each in patterns if TRAILING in each), "")
        given = keyed(options["attributes"], self.parameters, "attributes")
        given = {"axis": AXES} | given if self.axis and "axis" in self.parameters else given
        names = sorted(self.parameters, key=given.__contains__)
        tensors = dict(zip(names, patterns, strict=False))
        self._read_attributes(given, [name for name in self.parameters if name not in tensors])
        results_named = list(self.results)
        self.exact = exact.Exactness(options, tensors, results_named) if options["exact"] else None
        for name in () if self.exact else exact.OPTIONS:
            require(not options[name], f"{name} is an option of exact operations only")
        self._read_lengths(options, list(tensors.values()))
        self._read_operands(options, tensors)
        self._read_clauses(options["clauses"] or {})
        self._read_bounds(options)

        self.without = listed(options["without"], "without") if options["without"] else []
        self.alignment, self.kernel = options["alignment"], options["kernel"]
        require(self.alignment in (1, 16, 64), "alignment must be 1, 16 or 64")
        for each in self.kernel.values() if isinstance(self.kernel, Mapping) else [self.kernel]:
            require(each is None or callable(each), f"kernel must be a function, not {each!r}")

    @property
    def is_elementwise(self) -> bool:
        every = [*(o.pattern for o in self.operands), *self.results.values()]
        return all(each in ((LEADING,), ()) for each in every)

    def _read_clauses(self, given: Mapping[str, Any]) -> None:
        self.clauses = dict(given)
        usual = exact.CLAUSE if self.exact else CLAUSE
        self.clause = next(iter(self.clauses), usual)  # That which an ordinary call tests.
        for name, each in self.clauses.items():
            is_plain = re.fullmatch(r"\w{1,40}\.[\w-]{1,40}", name, re.ASCII)
            require(is_plain, f"a clause needs a name such as rope.angle, not {name!r}")
            among([each.level], LEVELS, f"the level of {name}")
            own = Clause(each.level, None, each.text)
            require(CLAUSES.setdefault(name, own) == own, f"another clause is named {name}")
        require(CLAUSES[self.clause].level == "core", "the first clause must be a core one")

    def _read_bounds(self, options: Mapping[str, Any]) -> None:
        self.ulps, self.error = options["ulps"], keyed(options["error"], BOUNDS, "error")
        is_number = isinstance(self.ulps, int | float) and 0 <= self.ulps < math.inf
        require(self.ulps is None or is_number, f"ulps must be 0 or more, not {self.ulps!r}")
        is_whole_pair = all(callable(self.error.get(level)) for level in BOUNDS)
        require(not self.error or is_whole_pair, "error needs a function for core and for strict")
        require(not self.error or self.ulps is None, "give either ulps or error")
        self.is_traced = not self.exact and not self.error and self.ulps is None

        swept = [o.name for o in self.operands] if self.is_elementwise else self.lengths
        self.sweeps = {
            name: listed(each, f"the sweep of {name}", math.inf)
            for name, each in keyed(options["sweeps"], swept, "sweeps").items()
        }
        for name in ("error", "sweeps") if self.exact else ():
            require(not options[name], f"{name} is no option of an exact operation")
        if self.sweeps and self.is_elementwise:
            is_plain = not any(o.range or o.dtypes or not o.pattern for o in self.operands)
            is_plain &= len(self.sweeps) == len(swept) and all(t.is_float for t in self.dtypes)
            require(is_plain, "sweeps must name all operands, and they must take any float")

    def _read_attributes(self, given: Any, names: list[str]) -> None:
        given = keyed(given, names, "attributes")
        self.attributes: dict[str, dict[str, Any]] = {}  # The values of each, by their words.
        for name in names:
            default = self.parameters[name].default
            require(
                name in given or default is not inspect.Parameter.empty,
                f"the parameter {name} has neither a shape nor values in attributes",
            )
            own = given.get(name, [default])
            values = listed(list(own) if isinstance(own, Mapping) else own, f"the attribute {name}")
            words = list(map(_word_for, values))
            if len(set(words)) < len(words):
                words = [f"{word}_{i}" for i, word in enumerate(words)]
            values = list(own.values()) if isinstance(own, Mapping) else values
            self.attributes[name] = dict(zip(words, values, strict=True))
            for each in values:
                require(
                    is_attribute(each) or callable(each),
                    f"the attribute {name} must be a number, a word, a tuple of ints or None, "
                    f"not {each!r}",
                )

    def _read_lengths(self, options: dict[str, Any], patterns: list[Pattern]) -> None:
        every = [*patterns, *self.results.values()]
        self.has_leading = any(LEADING in pattern for pattern in patterns)
        require(
            self.has_leading or not (self.broadcast or any(LEADING in each for each in every)),
            "no operand has ..., which broadcast or a result needs",
        )
        named = dict.fromkeys(name for pattern in every for each in pattern for name in each.names)
        of_operands = {name for pattern in patterns for each in pattern for name in each.names}
        among(sorted(named.keys() - self.attributes.keys()), sorted(of_operands), "a result")
        self.lengths = [name for name in named if name not in self.attributes]
        require(len(self.lengths) <= MOST_LENGTHS, f"at most {MOST_LENGTHS} lengths can be named")
        self.sizes = {
            name: sorted(listed(each, f"the sizes of {name}", math.inf))
            for name, each in keyed(options["sizes"], self.lengths, "sizes").items()
        }
        for name, each in self.sizes.items():
            require(
                all(is_whole(n, 0) for n in each),
                f"the sizes of {name} must be whole and not negative",
            )

        self.requires = options["requires"] or (lambda: True)
        self.required = list(inspect.signature(self.requires).parameters)
        among(self.required, [*self.lengths, *self.attributes], "requires")
        self.shaping = [name for name in self.attributes if name in named or name in self.required]

        for name in self.shaping:
            is_constant = not any(map(callable, self.attributes[name].values()))
            require(is_constant, f"{name} bears on the shapes, so its values cannot be functions")
        self.usual_shaping = {n: next(iter(self.attributes[n].values())) for n in self.shaping}
        require(
            self.axis or not any(TRAILING in each for each in every),
            "no operand has ... twice, which a result needs",
        )
        require(not (self.axis and self.broadcast), "tensors with an axis cannot broadcast")

        needed = ["..."] * self.has_leading + self.lengths
        self.benchmarks = [keyed(each, needed, "a benchmark") for each in options["benchmarks"]]
        for lengths in self.benchmarks:
            require(
                all(is_whole(lengths.get(name), 1) for name in needed),
                f"a benchmark must give a length for each of: {', '.join(needed)}",
            )

    def _range(self, name: str, given: Any) -> tuple[float | Length, float | Length]:
        is_pair = isinstance(given, list | tuple) and len(given) == 2
        require(is_pair, f"the range of {name} must be (least, greatest), not {given!r}")
        low, high = (Length(each) if isinstance(each, str) else each for each in given)
        for each in (low, high):
            among(
                getattr(each, "names", ()), [*self.lengths, *self.shaping], f"the range of {name}"
            )
        is_empty = not isinstance(low, Length) and not isinstance(high, Length) and not low <= high
        require(not is_empty, f"the range of {name} is empty")
        return low, high

    def _read_operands(self, options: dict[str, Any], patterns: dict[str, Pattern]) -> None:
        own = keyed(options["dtype_of"], [*patterns, *self.results], "dtype_of")
        own = {name: each for name, each in own.items() if name in patterns or not self.exact}
        dtypes = {name: dtypes_in(each, f"the dtype of {name}") for name, each in own.items()}
        self.result_dtypes = {name: dtypes[name][0] for name in self.results if name in dtypes}
        require(
            all(len(dtypes[name]) == 1 for name in self.result_dtypes), "a result has one dtype"
        )
        ranges = keyed(options["ranges"], patterns, "ranges")
        indices = keyed(options["indices"], patterns, "indices")
        for name, length in indices.items():
            dtypes.setdefault(name, [INT64, INT32])
            ranges.setdefault(name, (0, f"({length})-1"))
        distinct, written = (
            listed(options[each], each) if options[each] else []
            for each in ("distinct", "in_place")
        )
        among(distinct, [name for name in dtypes if not dtypes[name][0].is_float], "distinct")
        among(written, patterns, "in_place")
        require(written or self.results, "there is no result after ->, and nothing in in_place")
        require(
            len(written) + len(self.results) <= MOST_OUTPUTS,
            f"there can be {MOST_OUTPUTS} results at most",
        )
        layouts = options["layouts"]
        if layouts is not None and not isinstance(layouts, Mapping):
            layouts = dict.fromkeys(patterns, layouts)
        layouts = keyed(layouts, patterns, "layouts")
        self.operands = [
            Operand(
                name,
                pattern,
                dtypes.get(name, []),
                self._range(name, ranges[name]) if name in ranges else None,
                name in distinct,
                name in written,
                name in indices,
                listed(layouts.get(name, LAYOUTS), "layouts"),
            )
            for name, pattern in patterns.items()
        ]
        for each in self.operands:
            among(each.layouts, LAYOUTS, "layouts")
        self.indices_along_axis = [
            o.name
            for o in self.operands
            if o.is_index and TRAILING in o.pattern and not o.is_distinct
        ]

    def call_model(self, arguments: Mapping[str, Any]) -> Any:
        named = {n: arguments[n] for n, p in self.parameters.items() if p.kind == p.KEYWORD_ONLY}
        return self.model(*(each for n, each in arguments.items() if n not in named), **named)
