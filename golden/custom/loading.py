"""Runs a user's file, and says where a mistake in it lies."""

import contextlib
import importlib
import runpy
import sys
import traceback
from collections.abc import Iterator
from pathlib import Path

from golden.custom.declaration import Custom, MistakeError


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


def load(path: str) -> dict[str, Custom]:
    sys.path[0], sys.argv[:] = str(Path(path).resolve().parent), [path]
    sys.path.append(str(Path(__file__).parents[2] / "python"))  # Unless opconform is installed.
    declared = importlib.import_module("opconform._operation").DECLARED
    try:
        runpy.run_path(path, run_name="__operations__")
    except (Exception, SystemExit) as error:
        is_lacking = isinstance(error, ModuleNotFoundError)
        advice = f" in {sys.executable}; --python names another interpreter" * is_lacking
        raise MistakeError(explained(error, path) + advice) from None
    found: dict[str, Custom] = {}
    for options in declared:
        with blaming(options["place"]):
            operation = Custom(**options)
            if found.setdefault(operation.name, operation) is not operation:
                raise MistakeError(f"{operation.name} is declared twice")
    if not found:
        raise MistakeError(f"{path} declares nothing with @operation")
    return found
