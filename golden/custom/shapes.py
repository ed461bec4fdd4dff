"""The string of shapes, such as "... 2*n, n -> ... n"."""

import re
from collections.abc import Mapping
from typing import Any

from golden.tensor import Shape


class MistakeError(Exception):
    """In a declaration or its model."""


class Length:
    """A name, a number, or arithmetic on those."""

    def __init__(self, text: str) -> None:
        self.text, self.names = text, re.findall(r"[A-Za-z]\w*", text)
        try:
            if text != "..." and (
                re.search(r"[^\w+*/() -]|\*\*|\b_|\w{41}|\w *\(", text, re.ASCII)
            ):
                raise SyntaxError
            self._code = compile(text, "", "eval")
        except SyntaxError:
            raise MistakeError(
                f"{text!r} is not a length: write a name, a number, or arithmetic without spaces, "
                "such as 2*n"
            ) from None

    def of(self, lengths: Mapping[str, Any]) -> Any:
        return eval(self._code, {"__builtins__": {}}, lengths)


LEADING, TRAILING = Length("..."), Length("...")  # A shape's first ..., and its second.
UNKNOWN = (Length("..."),)  # The shape ?, of a result that is as the model gives it.
Pattern = tuple[Length, ...]


def _pattern(text: str, is_result: bool) -> Pattern:
    if text == "?" and is_result:
        return UNKNOWN
    words, dots = [] if text == "()" else text.split(), [TRAILING, LEADING]
    if words.count("...") > 1 and (
        words.count("...") > 2 or words[::2] != ["...", "..."] or len(words) > 3
    ):
        raise MistakeError(f"the shape {text!r} has ... twice, but not around just one length")
    return tuple(dots.pop() if word == "..." else Length(word) for word in words)


def parse_shapes(text: Any) -> tuple[list[Pattern], list[Pattern]]:
    """The operands' and the results'. `()` is the shape of rank 0."""
    if not isinstance(text, str) or text.count("->") != 1:
        raise MistakeError(f"the shapes need one ->, as in '... n, n -> ... n', but are {text!r}")
    operands, results = (
        [each.strip() for each in side.split(",")] if side.strip() else []
        for side in text.split("->")
    )
    if not operands or not all([*operands, *results]):
        raise MistakeError(f"a shape is missing in {text!r}; that of rank 0 is written ()")
    return [_pattern(each, False) for each in operands], [_pattern(each, True) for each in results]


def shape_of(
    pattern: Pattern, leading: Shape, trailing: Shape, lengths: Mapping[str, Any]
) -> Shape | None:
    """None if a length does not come out whole."""
    shape: list[int] = []
    for each in pattern:
        try:
            found = (
                leading if each is LEADING else trailing if each is TRAILING else [each.of(lengths)]
            )
        except ZeroDivisionError:
            return None
        if any(n < 0 or n != int(n) for n in found):
            return None
        shape += map(int, found)
    return tuple(shape)
