"""Writes each operation's case files and their catalogue, and holds them to the manifests."""

import difflib
import fcntl
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

from golden import builtin, catalogue, covering, generic
from golden.bounded import cases as bounded
from golden.builder import rows
from golden.case import Case, of_edition_2
from golden.clauses import CLAUSES
from golden.conditions.vocabulary import Conditions
from golden.declaration import Declaration, declaration_of, declarations
from golden.encoding import Json
from golden.exact import rows as exact_rows
from golden.exact.calls import ExactBuilder
from golden.exact.cases import directed_cases
from golden.generic import edition_3
from golden.writer import CaseFile

RELEASED = (1, 2, *builtin.RELEASED)
NEWEST = max(map(builtin.edition_of, builtin.FAMILIES))
NEWEST_FORMAT = 3


class GoldenError(Exception):
    pass


def _editions_of(d: Declaration) -> list[int]:
    return [1, 2, 3] if d.first_cases else [2, 3]


def units() -> list[str]:
    """What is written at one go: one of the first twelve operations, or a family of later ones."""
    return [*builtin.FAMILIES, *(d.signature.plain for d in declarations())]


def _file_name(edition: int, name: str) -> str:
    """A results file names case files without their directory, so no two have one name."""
    return f"{name}.h5" if edition == 1 else f"{edition}/{name}-{edition}.h5"


def _cases(d: Declaration, edition: int) -> Iterator[Case]:
    if edition == 1 and d.first_cases:
        yield from d.first_cases()
        return
    own = (
        edition_3.cases(d)
        if edition == 3
        else chain(d.cases(d), generic.cases(d, bool(d.first_cases)))
    )
    yield from map(of_edition_2, chain(own, covering.cases(d, edition)))


def _parts(unit: str) -> Iterator[tuple[int, Json, Conditions, Iterable[Case]]]:
    """For each case file its edition, its operation's description and conditions, and its cases."""
    if unit not in builtin.FAMILIES:
        d = declaration_of(unit)
        yield from ((n, d.description(), d.vocabulary, _cases(d, n)) for n in _editions_of(d))
        return
    edition = builtin.edition_of(unit)
    for name, b in builtin.family(unit).items():
        cases = (
            chain(directed_cases(b), exact_rows.cases(b, rows.lines_of(name, edition)))
            if isinstance(b, ExactBuilder)
            else bounded.cases(b)
        )
        yield edition, b.description(), b.vocabulary, cases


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
    with path.open("a+") as file:
        fcntl.flock(file, fcntl.LOCK_EX)  # Several units are updated at once.
        file.seek(0)
        kept = [line for line in file.read().splitlines() if line.split()[0] not in names]
        file.truncate(0)
        file.write("\n".join(sorted(kept + lines.splitlines())) + "\n")


def _move_files(scratch: Path, directory: Path) -> None:
    for file in sorted(scratch.rglob("*.*")):
        target = directory / file.relative_to(scratch)
        target.parent.mkdir(exist_ok=True)
        file.replace(target)


def write_unit(unit: str, directory: Path, may_update: bool) -> None:
    """An update leaves the files of released editions as they are."""
    with TemporaryDirectory(dir=directory) as scratch:
        for edition, description, vocabulary, cases in _parts(unit):
            forms = [each for each in description["forms"] if each]
            name = _file_name(edition, forms[0])
            if may_update and edition in RELEASED and (directory / name).exists():
                continue
            file = CaseFile(description, vocabulary, version=min(edition, NEWEST_FORMAT))
            for case in cases:
                file.add(case)
            _hold_to_manifest(edition, forms, file.manifest(), may_update)
            Path(scratch, name).parent.mkdir(exist_ok=True)
            file.save(Path(scratch, name))
        _move_files(Path(scratch), directory)


def write_declarations(directory: Path) -> None:
    with TemporaryDirectory(dir=directory) as scratch:
        Path(scratch, "declarations.json").write_text(catalogue.declared(NEWEST))
        _move_files(Path(scratch), directory / str(NEWEST))


def write_catalogue(directory: Path, may_update: bool) -> None:
    """It goes with the newest edition."""
    names = [(n, d.signature.plain) for d in declarations() for n in _editions_of(d)]
    names += [
        (builtin.edition_of(own), name) for own in builtin.FAMILIES for name in builtin.family(own)
    ]
    files = [
        [directory / _file_name(*each) for each in names if each[0] == n + 1] for n in range(NEWEST)
    ]
    with TemporaryDirectory(dir=directory) as scratch:
        endings, covered = catalogue.write(Path(scratch), files)
        wanted = {(name, t.name) for name, clause in CLAUSES.items() for t in clause.dtypes or ()}
        wanted |= {(name, "any dtype") for b in builtin.builders().values() for name in b.d.clauses}
        covered |= {(name, "any dtype") for name, _ in covered}
        if gaps := sorted(wanted - covered):
            raise GoldenError(f"no case tests {', '.join(map(' in '.join, gaps))}")
        for edition, ending in enumerate(endings, 1):
            _hold_to_manifest(edition, ["corrected", "quick"], ending, may_update)
        _move_files(Path(scratch), directory / str(NEWEST))
