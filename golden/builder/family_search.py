"""Finds the rows of a family: every pair of conditions in each member, and every triple in one."""

import copy
import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from golden.builder.search import Search, ShapeClass
from golden.conditions.rules import Row, Rule
from golden.conditions.tuples import Tuples

LEVELS, LARGE = ("core", "strict"), ("64K-1M", "1M+")


def _shown_by_large(row: Row) -> set[tuple[str, str]]:
    """Large calls take most of the time, so one is quick only if it is the first with one of
    these."""
    items = row.items() if row["size"] in LARGE else ()
    return {
        (n, v) for n, v in items if n in ("launch", "axis") or (n.endswith(".length") and "K" in v)
    }


@dataclass
class Member:
    """One form of an operation. A row says nothing of a port that breaks a higher clause in it, or
    cannot be asked it. So each tuple gets the plainest possible row."""

    search: Search[Any]
    barred: Callable[[str], list[list[Rule]]]  # For a level, what each of its passes rules out.

    # From a row, its shapes, the highest level and whether it is quick: its line, if it makes a
    # call.
    line_of: Callable[[Row, ShapeClass[Any], str, bool], str | None]
    known: list[Row] = field(default_factory=list)  # Of an earlier edition, and then its own too.
    lines: list[str] = field(default_factory=list)
    large: set[tuple[str, str]] = field(default_factory=set)

    def cover(
        self, barred: list[Rule], level: str, width: int, is_quick: bool = False, **options: Any
    ) -> Iterator[str]:
        def make(row: Row, shapes: ShapeClass[Any]) -> str | None:
            news = _shown_by_large(row) - self.large
            if line := self.line_of(
                row, shapes, level, is_quick and (bool(news) or row["size"] not in LARGE)
            ):
                self.large |= news
                self.known.append(row)
                self.lines.append(line)
            return line

        return self.search.cover(barred, width, make, **options)

    def _paths(self) -> Iterator[Row]:
        """Four conditions or more that kernels often test together."""
        values = self.search.vocabulary.values

        def product(own: dict[str, list[str]]) -> Iterator[Row]:
            own = {n: [v for v in own[n] if v in values[n]] for n in own if n in values}
            return (dict(zip(own, each, strict=True)) for each in itertools.product(*own.values()))

        operands = [name.removesuffix(".layout") for name in values if name.endswith(".layout")]
        dense = {"x.layout": ["dense"], "dtype": values["dtype"]}
        if "axis" not in values:  # A vector loop's peeled head and tail.
            seconds: list[Row] = [{}] * (len(operands) == 1)
            for name in (each for each in operands if each != "x"):
                seconds += [{name: "number"}] * ("number" in values.get(name, ()))
                seconds += [
                    {f"{name}.broadcast": each, f"{name}.layout": "dense"}
                    for each in ("none", "all")
                    if f"{name}.broadcast" in values
                ]
            peeled = {"x.alignment": ["element"], "rank": ["1"], "row": ["65+"]}
            for row, second in itertools.product(product(dense | peeled), seconds):
                yield row | second
        tiled = {"tiles": values["tiles"][1:], "dtype": ["float32", "float16", "int8"]}
        yield from product({"x.layout": ["transposed"]} | tiled)
        if "x.order" in values:  # Many lines of several blocks, each with its own hard place.
            lines = {"size": ["4096-65535"], "n.length": ["66-1023"], "axis.form": ["positive"]}
            kinds = {"x.values": ["ordinary", "close", "zero", "lowest", "infinite", "nan"]}
            orders = {"x.order": ["edge", "hole"], "axis": ["first", "last"]}
            yield from product(dense | lines | kinds | orders)
            for name, value in self.search.vocabulary.listed:
                own = {"dtype": ["float32", "int32"], "x.order": ["hole"], name: [value]}
                yield from product(dense | lines | own | {"x.values": ["lowest", "infinite"]})
            alone = dense | kinds | {"x.axes": ["1"], "x.alignment": ["64"]}
            yield from product(alone | {"n.length": ["8193-65535"], "x.order": ["mixed"]})
            long = {"n.length": ["64K+"], "x.order": ["edge"], "axis.form": ["positive", "none"]}
            yield from product(alone | long | {"dtype": ["float32"]})
        if "index.expanded" in values:
            index = {name: values[name] for name in ("axis", "index.dtype", "index.expanded")}
            counts = {"index.count": ["1", "3-31"], "m.length": ["1", "2-7"]}
            yield from product({"x.layout": ["dense"], "dtype": ["float32"]} | index | counts)

    def cover_pairs(self) -> dict[str, Tuples]:
        """Returns the pairs that it has up to each level."""
        for row in self.known:
            self.search.covered.add(row)
        found = {}
        for level in LEVELS:
            for number, barred in enumerate(self.barred(level)):
                if (level, number) == ("core", 1):
                    list(self.cover(barred, level, 2, is_quick=True, seeds=self._paths()))
                list(self.cover(barred, level, 2, is_quick=level == "core" and number < 2))
            found[level] = copy.deepcopy(self.search.covered)
        return found


def cover_family(members: list[Member]) -> None:
    """The members take turns at the triples."""
    for each in members:
        each.search.compared = 150
    pairs = [each.cover_pairs() for each in members]
    shared = Tuples(*(each.search.vocabulary for each in members))
    for each in members:
        each.search.covered = shared
        for row in each.known:
            shared.add(row)
    for level, number in ("core", 0), ("core", 1), ("strict", 2):
        turns = [
            each.cover(each.barred(level)[number], level, 3, within=own[level])
            for each, own in zip(members, pairs, strict=True)
        ]
        list(itertools.zip_longest(*turns))
