"""Runs the command, with keywords for its options."""

import os
import subprocess
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple, TypedDict

from opconform._paths import COMMAND, command_environment

File = str | os.PathLike[str]
Texts = str | Iterable[str]
_EXIT_CANNOT_RUN = 77


class CommandError(Exception):
    """The command gave no verdict: wrong usage, unusable input, or a port that does not load."""


class CannotRunError(CommandError):
    """The port cannot run here, as when its framework is not installed."""


class Selection(TypedDict, total=False):
    exclude: Texts | None
    clause: Texts | None
    level: str | None
    quick: bool
    edition: int | None


class Listed(NamedTuple):
    id: str
    clause: str
    level: str

    @property
    def operation(self) -> str:
        return self.id.partition("/")[0]


def _words(options: Mapping[str, object]) -> Iterator[str]:
    for name, value in options.items():
        flag = "--" + name.replace("_", "-")
        if value is True:
            yield flag
        elif isinstance(value, Mapping):
            yield from (f"{flag}={key}={each}" for key, each in value.items())
        elif isinstance(value, str | bytes | os.PathLike):
            yield f"{flag}={os.fsdecode(value)}"
        elif isinstance(value, Iterable):
            for each in value:
                yield from _words({name: each})
        elif value is not None and value is not False:
            yield f"{flag}={value}"


def run(
    name: str, *operands: File, options: Mapping[str, object], cwd: File | None = None
) -> subprocess.CompletedProcess[str]:
    """Raises CommandError unless the exit status is 0 or 1."""
    words: list[File] = [COMMAND, name, *_words(options), "--", *operands]
    with subprocess.Popen(
        words,
        cwd=cwd,
        env=command_environment(),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        errors="replace",
    ) as process:
        try:
            printed, notes = process.communicate()
        except BaseException:
            process.terminate()  # Unlike kill(), this lets it end the port's processes.
            process.communicate()
            raise
    status = process.returncode
    if status < 0:
        raise CommandError(f"{notes}opconform {name} was ended by signal {-status}")
    if status > 1:
        raise (CannotRunError if status == _EXIT_CANNOT_RUN else CommandError)(notes.strip())
    return subprocess.CompletedProcess(words, status, printed, notes)


def list_cases(options: Mapping[str, object], cwd: File | None = None) -> list[Listed]:
    lines = run("list", options=options, cwd=cwd).stdout.splitlines()
    return [Listed(*line.rsplit(maxsplit=2)) for line in lines]
