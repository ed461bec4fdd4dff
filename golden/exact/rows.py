"""The covering array of an exact operation. A built-in one's rows are committed in golden/rows/.

A row is a JSON array: whether it is quick; its conditions; the leading axes and the trailing ones;
the named lengths; the leading axes of the operands that broadcast; and the index's expanded
axes."""

import json
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import replace

from golden.builder.family_search import Member
from golden.builder.search import Search, ShapeClass
from golden.builder.splitmix import SplitMix, hash_of
from golden.call import Call
from golden.case import Case, is_within
from golden.conditions.rules import Row, Rule
from golden.custom.declaration import MistakeError
from golden.custom.lengths import Shapes, leading_of, shapes_with
from golden.custom.pool import shape_classes
from golden.custom.shapes import LEADING
from golden.dtypes import BY_NAME
from golden.exact.calls import ExactBuilder

COSTLY = 60_000


def _broadcasting(b: ExactBuilder) -> list[str]:
    return [o.name for o in b.d.operands if b.d.broadcast and LEADING in o.pattern]


def _line(b: ExactBuilder, row: Row, s: Shapes, is_quick: bool) -> str:
    patterns = {o.name: o.pattern for o in b.d.operands}
    own = [leading_of(patterns[name], s.tensors[name], 0) for name in _broadcasting(b)]
    lengths = [s.lengths[name] for name in [*b.d.lengths, *b.d.shaping]]
    fields = [
        int(is_quick),
        b.vocabulary.encode(row),
        s.leading,
        s.trailing,
        lengths,
        own,
        s.expanded,
    ]
    return json.dumps(fields, separators=(",", ":")) + "\n"


def read(b: ExactBuilder, line: str) -> tuple[Row, Shapes, bool]:
    is_quick, digits, leading, trailing, lengths, own, expanded = json.loads(line)
    row = b.vocabulary.decode(digits)
    lengths = dict(zip([*b.d.lengths, *b.d.shaping], lengths, strict=True))
    own = dict(zip(_broadcasting(b), map(tuple, own), strict=True))
    s = shapes_with(b.d, tuple(leading), lengths, tuple(trailing), own)
    assert s
    forms = {name: row[name] for name in b.exact.forms if row[name] != "tensor"}
    s = replace(s, forms=forms, expanded=expanded, has_odd_strides=row["unit-strides"] == "odd")
    return row, s, bool(is_quick)


def _call(b: ExactBuilder, line: str) -> Call | None:
    row, s, _ = read(b, line)
    return b.call(row, s, SplitMix(zlib.crc32(line.strip()[2:].encode())).next())


def member_of(b: ExactBuilder) -> Member:
    v, random = b.vocabulary, SplitMix(0)

    def barred(level: str) -> list[list[Rule]]:
        at_level = v.infeasible + v.above_core * (level == "core")
        return [at_level + v.views, at_level + v.unusual, at_level]

    def line_of(
        row: Row, shapes: ShapeClass[list[Shapes]], level: str, is_quick: bool
    ) -> str | None:
        line = _line(b, row, shapes.examples[random.below(len(shapes.examples))], is_quick)
        call = _call(b, line)
        return line if call and is_within(call, level) else None

    return Member(Search(v, {}, shape_classes(b, hash_of(b.d.name)), COSTLY), barred, line_of)


def cases(b: ExactBuilder, lines: Iterable[str]) -> Iterator[Case]:
    for number, line in enumerate(lines, 1):
        if not (call := _call(b, line)):
            raise MistakeError(f"{b.d.name} no longer has a call for the row {line}")
        dtype = BY_NAME[call.conditions["dtype"]]
        yield Case(call.clause, dtype, f"row-{number}", (call,), read(b, line)[2])
