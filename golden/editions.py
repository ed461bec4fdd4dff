"""Writes each operation's case files and their catalogue, and holds them to the manifests."""

import difflib
import shutil
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from golden import catalogue, covering, generic
from golden.case import Case, of_edition_2
from golden.clauses import CLAUSES
from golden.declaration import Declaration, declarations
from golden.writer import CaseFile

# A released edition never changes. Users' results, baselines and globs depend on it.
RELEASED = (1, 2)


class GoldenError(Exception):
    pass


def _editions_of(d: Declaration) -> list[int]:
    return [1, d.edition] if d.first_cases else [d.edition]


def _file_name(edition: int, name: str) -> str:
    """A results file names case files without their directory, so no two have one name."""
    return f"{name}.h5" if edition == 1 else f"{edition}/{name}-{edition}.h5"


def is_written(d: Declaration, directory: Path) -> bool:
    return (directory / _file_name(d.edition, d.signature.plain)).exists()


def _cases(d: Declaration, edition: int) -> Iterator[Case]:
    if edition == 1 and d.first_cases:
        yield from d.first_cases()
        return
    for family in d.cases(d), generic.cases(d, bool(d.first_cases)), covering.cases(d):
        yield from map(of_edition_2, family)


def _hold_to_manifest(edition: int, names: list[str], lines: str, may_update: bool) -> None:
    """`lines` are all that the manifest should have for these first words."""
    path = Path(__file__).with_name("manifest.txt" if edition == 1 else f"manifest-{edition}.txt")
    every = path.read_text().splitlines() if path.exists() else []
    own = [line for line in every if line.split()[0] in names]
    if not (changes := list(difflib.unified_diff(own, lines.splitlines(), n=0))):
        return
    if not may_update or edition in RELEASED:
        advice = "and it is released" if edition in RELEASED else "to accept: make update-golden"
        raise GoldenError("\n".join([f"edition {edition} has changed; {advice}", *changes[2:]]))
    kept = [line for line in every if line not in own]
    path.write_text("\n".join(sorted(kept + lines.splitlines())) + "\n")


def _move_files(scratch: Path, directory: Path) -> None:
    for file in sorted(scratch.rglob("*.*")):
        target = directory / file.relative_to(scratch)
        target.parent.mkdir(exist_ok=True)
        file.replace(target)


def write_operation(d: Declaration, directory: Path, may_update: bool) -> None:
    with TemporaryDirectory(dir=directory) as scratch:
        for edition in _editions_of(d):
            file = CaseFile(d, version=min(edition, 2))
            for case in _cases(d, edition):
                file.add(case)
            _hold_to_manifest(edition, d.signature.forms, file.manifest(), may_update)
            path = Path(scratch, _file_name(edition, d.signature.plain))
            path.parent.mkdir(exist_ok=True)
            file.save(path)
        _move_files(Path(scratch), directory)


def write_catalogue(directory: Path, may_update: bool) -> None:
    """It goes with the newest edition."""
    names = [(n, d.signature.plain) for d in declarations() for n in _editions_of(d)]
    newest = max(n for n, _ in names)
    files = [
        [directory / _file_name(*each) for each in names if each[0] == n + 1] for n in range(newest)
    ]
    with TemporaryDirectory(dir=directory) as scratch:
        endings, covered = catalogue.write(Path(scratch), files)
        wanted = {(name, dtype.name) for name, clause in CLAUSES.items() for dtype in clause.dtypes}
        if gaps := sorted(wanted - covered):
            raise GoldenError(f"no case tests {', '.join(map(' in '.join, gaps))}")
        for edition, ending in enumerate(endings, 1):
            _hold_to_manifest(edition, ["corrected", "quick"], ending, may_update)
        _move_files(Path(scratch), directory / str(newest))
    shutil.rmtree(directory / str(newest + 1), ignore_errors=True)  # Of an operation that is gone.
