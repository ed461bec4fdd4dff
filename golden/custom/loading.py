"""Runs a user's file, and says where a mistake in it lies."""

import contextlib
import importlib
import runpy
import sys
import traceback
from collections.abc import Callable, Iterator
from pathlib import Path

from golden.custom.calls import Builder
from golden.custom.declaration import Custom, MistakeError
from golden.exact.calls import ExactBuilder


def explained(error: BaseException, file: str, line: int | None = None) -> str:
    """The cause, after the last line of the user's file that led to it."""
    lines = [n for f, n in traceback.walk_tb(error.__traceback__) if f.f_code.co_filename == file]
    text = str(error)
    if isinstance(error, SyntaxError) and error.filename == file:
        lines, text = [error.lineno or 1], error.msg
    if not type(error).__module__.startswith("golden."):
        text = f"{type(error).__name__}: {text}"
    line = lines[-1] if lines else line
    return f"{file}{f', line {line}' if line else ''}: {' '.join(text.split())}"


@contextlib.contextmanager
def blaming(place: tuple[str, int]) -> Iterator[None]:
    """Any error is a mistake in the declaration there, or in its model."""
    try:
        yield
    except Exception as error:
        raise MistakeError(explained(error, *place)) from None


def declared_by(run: Callable[[], object]) -> dict[str, Builder]:
    """What the code declares with @operation."""
    sys.path.append(str(Path(__file__).parents[2] / "python"))  # Unless opconform is installed.
    declared = importlib.import_module("opconform._operation").DECLARED
    declared.clear()
    run()
    found: dict[str, Builder] = {}
    for options in declared:
        with blaming(options["place"]):
            d = Custom(**options)
            if d.name in found:
                raise MistakeError(f"{d.name} is declared twice")
            found[d.name] = ExactBuilder(d) if d.exact else Builder(d)
    return found


def load(path: str) -> dict[str, Builder]:
    def run() -> None:
        try:
            runpy.run_path(path, run_name="__operations__")
        except (Exception, SystemExit) as error:
            is_lacking = isinstance(error, ModuleNotFoundError)
            advice = f" in {sys.executable}; --python names another interpreter" * is_lacking
            raise MistakeError(explained(error, path) + advice) from None

    sys.path[0], sys.argv[:] = str(Path(path).resolve().parent), [path]
    if not (found := declared_by(run)):
        raise MistakeError(f"{path} declares nothing with @operation")
    return found
