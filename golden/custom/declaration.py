"""A user's declaration, once it has been checked."""

import inspect
import math
import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from golden.custom.shapes import LEADING, Length, MistakeError, Pattern, parse_shapes
from golden.dtypes import BY_NAME, CASTABLE, INT32, INT64, Dtype

__all__ = ["Custom", "MistakeError", "Operand"]

LAYOUTS = ("dense", "padded", "gapped", "transposed", "permuted", "reversed", "expanded")
MOST_ARGUMENTS, MOST_OUTPUTS, MOST_VALUES, MOST_LENGTHS = 16, 8, 15, 12


@dataclass(frozen=True)
class Operand:
    name: str
    pattern: Pattern
    dtypes: list[Dtype]  # None are listed if it has the operation's.
    range: tuple[float | Length, float | Length] | None
    is_distinct: bool
    is_written: bool
    layouts: list[str]


def _require(is_so: object, otherwise: str) -> None:
    if not is_so:
        raise MistakeError(otherwise)


def _listed(given: Any, what: str, most: float = MOST_VALUES) -> list[Any]:
    """One word stands for a list of it."""
    given = [given] if isinstance(given, str) else given
    is_list = isinstance(given, list | tuple | range | np.ndarray)
    _require(is_list and len(given), f"{what} must be a list that is not empty, not {given!r}")
    _require(len(given) <= most, f"{what} has {len(given)} values, and the most is {most}")
    plain = (each.item() if isinstance(each, np.generic) else each for each in given)
    return list({repr(each): each for each in plain}.values())


def _among(given: Collection[Any], known: Collection[str], what: str) -> None:
    for each in given:
        _require(each in known, f"{what} names {each!r}, which is not one of: {', '.join(known)}")


def _keyed(given: Any, known: Collection[str], what: str) -> dict[str, Any]:
    _require(given is None or isinstance(given, Mapping), f"{what} must be a dict, not {given!r}")
    _among(given or (), known, what)
    return dict(given or {})


def _dtypes(given: Any, what: str) -> list[Dtype]:
    names = [str(getattr(t, "__name__", t)).removeprefix("torch.") for t in _listed(given, what)]
    _among(names, [dtype.name for dtype in CASTABLE], what)
    return [BY_NAME[name] for name in names]


def _is_whole(value: Any, least: float = -(2**63)) -> bool:
    return type(value) is int and least <= value < 2**63


def _is_attribute(value: Any) -> bool:
    if isinstance(value, str):
        return bool(re.fullmatch(r"[A-Za-z][\w.+-]{0,40}", value, re.ASCII))
    if isinstance(value, list | tuple):
        return all(map(_is_whole, value))
    return value is None or isinstance(value, bool | float) or _is_whole(value)


class Custom:
    """opconform.operation() has the options."""

    def __init__(self, model: Callable[..., Any], place: tuple[str, int], **options: Any) -> None:
        self.model, self.place, self.name = model, place, model.__name__
        self.parameters = inspect.signature(model).parameters
        for name in (self.name, *self.parameters):
            is_plain = re.fullmatch(r"[A-Za-z]\w{0,49}", name, re.ASCII)
            _require(
                is_plain, f"{name!r} must be up to 50 letters, digits or _, with a letter first"
            )
        for each in self.parameters.values():
            _require(
                each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD),
                f"a model cannot take {each}",
            )
        _require(
            len(self.parameters) <= MOST_ARGUMENTS,
            f"a model takes at most {MOST_ARGUMENTS} arguments",
        )

        patterns, results = parse_shapes(options["shapes"])
        _require(
            len(patterns) <= len(self.parameters),
            f"the shapes are of {len(patterns)} operands, "
            f"but {self.name} takes {len(self.parameters)}",
        )
        self.dtypes, self.broadcast = _dtypes(options["dtypes"], "dtypes"), options["broadcast"]
        names = [f"out{i}" for i in range(len(results))] if len(results) != 1 else ["out"]
        self.results = {
            name + "_" * (name in self.parameters): pattern
            for name, pattern in zip(names, results, strict=True)
        }
        tensors = dict(zip(self.parameters, patterns, strict=False))
        self._read_attributes(options["attributes"], list(self.parameters)[len(patterns) :])
        self._read_lengths(options, list(tensors.values()))
        self._read_operands(options, tensors)

        self.alignment, self.ulps, self.kernel = (
            options["alignment"],
            options["ulps"],
            options["kernel"],
        )
        _require(self.alignment in (1, 16, 64), "alignment must be 1, 16 or 64")
        is_number = isinstance(self.ulps, int | float) and 0 <= self.ulps < math.inf
        _require(self.ulps is None or is_number, f"ulps must be 0 or more, not {self.ulps!r}")
        for each in self.kernel.values() if isinstance(self.kernel, Mapping) else [self.kernel]:
            _require(each is None or callable(each), f"kernel must be a function, not {each!r}")

    def _read_attributes(self, given: Any, names: list[str]) -> None:
        given = _keyed(given, names, "attributes")
        self.attributes: dict[str, list[Any]] = {}
        for name in names:
            default = self.parameters[name].default
            _require(
                name in given or default is not inspect.Parameter.empty,
                f"the parameter {name} has neither a shape nor values in attributes",
            )
            self.attributes[name] = _listed(given.get(name, [default]), f"the attribute {name}")
            for each in self.attributes[name]:
                _require(
                    _is_attribute(each),
                    f"the attribute {name} must be a number, a word, a tuple of ints or None, "
                    f"not {each!r}",
                )

    def _read_lengths(self, options: dict[str, Any], patterns: list[Pattern]) -> None:
        every = [*patterns, *self.results.values()]
        self.has_leading = any(LEADING in pattern for pattern in patterns)
        _require(
            self.has_leading or not (self.broadcast or any(LEADING in each for each in every)),
            "no operand has ..., which broadcast or a result needs",
        )
        named = dict.fromkeys(name for pattern in every for each in pattern for name in each.names)
        of_operands = {name for pattern in patterns for each in pattern for name in each.names}
        _among(sorted(named.keys() - self.attributes.keys()), sorted(of_operands), "a result")
        self.lengths = [name for name in named if name not in self.attributes]
        _require(len(self.lengths) <= MOST_LENGTHS, f"at most {MOST_LENGTHS} lengths can be named")
        self.sizes = {
            name: sorted(_listed(each, f"the sizes of {name}", math.inf))
            for name, each in _keyed(options["sizes"], self.lengths, "sizes").items()
        }
        for name, each in self.sizes.items():
            _require(
                all(_is_whole(n, 0) for n in each),
                f"the sizes of {name} must be whole and not negative",
            )

        self.requires = options["requires"] or (lambda: True)
        self.required = list(inspect.signature(self.requires).parameters)
        _among(self.required, [*self.lengths, *self.attributes], "requires")
        self.shaping = [name for name in self.attributes if name in named or name in self.required]

        needed = ["..."] * self.has_leading + self.lengths
        self.benchmarks = [_keyed(each, needed, "a benchmark") for each in options["benchmarks"]]
        for lengths in self.benchmarks:
            _require(
                all(_is_whole(lengths.get(name), 1) for name in needed),
                f"a benchmark must give a length for each of: {', '.join(needed)}",
            )

    def _range(self, name: str, given: Any) -> tuple[float | Length, float | Length]:
        is_pair = isinstance(given, list | tuple) and len(given) == 2
        _require(is_pair, f"the range of {name} must be (least, greatest), not {given!r}")
        low, high = (Length(each) if isinstance(each, str) else each for each in given)
        for each in (low, high):
            _among(
                getattr(each, "names", ()), [*self.lengths, *self.shaping], f"the range of {name}"
            )
        is_empty = not isinstance(low, Length) and not isinstance(high, Length) and not low <= high
        _require(not is_empty, f"the range of {name} is empty")
        return low, high

    def _read_operands(self, options: dict[str, Any], patterns: dict[str, Pattern]) -> None:
        own = _keyed(options["dtype_of"], [*patterns, *self.results], "dtype_of")
        dtypes = {name: _dtypes(each, f"the dtype of {name}") for name, each in own.items()}
        self.result_dtypes = {name: dtypes[name][0] for name in self.results if name in dtypes}
        _require(
            all(len(dtypes[name]) == 1 for name in self.result_dtypes), "a result has one dtype"
        )
        ranges = _keyed(options["ranges"], patterns, "ranges")
        for name, length in _keyed(options["indices"], patterns, "indices").items():
            dtypes.setdefault(name, [INT64, INT32])
            ranges.setdefault(name, (0, f"({length})-1"))
        distinct, written = (
            _listed(options[each], each) if options[each] else []
            for each in ("distinct", "in_place")
        )
        _among(distinct, [name for name in dtypes if not dtypes[name][0].is_float], "distinct")
        _among(written, patterns, "in_place")
        _require(written or self.results, "there is no result after ->, and nothing in in_place")
        _require(
            len(written) + len(self.results) <= MOST_OUTPUTS,
            f"there can be {MOST_OUTPUTS} results at most",
        )
        layouts = options["layouts"]
        if layouts is not None and not isinstance(layouts, Mapping):
            layouts = dict.fromkeys(patterns, layouts)
        layouts = _keyed(layouts, patterns, "layouts")
        self.operands = [
            Operand(
                name,
                pattern,
                dtypes.get(name, []),
                self._range(name, ranges[name]) if name in ranges else None,
                name in distinct,
                name in written,
                _listed(layouts.get(name, LAYOUTS), "layouts"),
            )
            for name, pattern in patterns.items()
        ]
        for each in self.operands:
            _among(each.layouts, LAYOUTS, "layouts")

    def call_model(self, arguments: Mapping[str, Any]) -> Any:
        named = {n: arguments[n] for n, p in self.parameters.items() if p.kind == p.KEYWORD_ONLY}
        return self.model(*(each for n, each in arguments.items() if n not in named), **named)
