"""Writes the golden set, and holds it to the committed manifests."""

import argparse
import difflib
import multiprocessing
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from golden import (
    apply,
    astype,
    catalogue,
    copysign,
    covering,
    generic,
    index_fill,
    indexing,
    selects,
    signs,
)
from golden.case import Case, checked, of_edition_2
from golden.clauses import CLAUSES
from golden.copysign import conventions
from golden.dtypes import Dtype
from golden.model import Model
from golden.operation import Operation
from golden.signature import Signature, signatures
from golden.writer import CaseFile

EDITION_1 = {"copysign": copysign.cases, "index_fill": index_fill.cases, "apply": apply.cases}

# The models of some operations, and the cases that edition 2 has for their values.
FAMILIES: tuple[tuple[Mapping[str, Model], Callable[[Operation], Iterable[Case]]], ...] = (
    (copysign.MODELS, conventions.cases),
    (index_fill.MODELS, index_fill.added_cases),
    (apply.MODELS, lambda _: ()),
    (signs.MODELS, signs.cases),
    (selects.MODELS, selects.cases),
    (indexing.MODELS, indexing.cases),
    (astype.MODELS, astype.cases),
)

# The operations for which each edition adds a file.
EDITIONS = {
    1: tuple(EDITION_1),
    2: (
        *EDITION_1,
        *("signbit", "negative", "abs", "where", "masked_fill"),
        *("index_select", "gather", "scatter", "astype"),
    ),
}

# A released edition never changes. Users' results, baselines and globs depend on it.
RELEASED = (1, 2)


@dataclass(frozen=True)
class Written:
    manifest: str
    covered: set[tuple[str, Dtype]]


def _file_name(edition: int, name: str) -> str:
    """A results file names case files without their directory, so no two have one name."""
    return f"{name}.h5" if edition == 1 else f"{edition}/{name}-{edition}.h5"


def _cases(edition: int, signature: Signature, tool: Path) -> Iterator[Case]:
    name = signature.plain
    if edition == 1:
        yield from EDITION_1[name]()
        return
    models, value_cases = next(family for family in FAMILIES if name in family[0])
    operation = Operation(signature, models[name])
    yield from map(of_edition_2, value_cases(operation))
    yield from map(of_edition_2, generic.cases(operation, name in EDITION_1))
    yield from map(of_edition_2, covering.cases(operation, tool))


def _write(directory: Path, tool: Path, edition: int, signature: Signature) -> Written:
    file = CaseFile(version=min(edition, 2))
    covered: set[tuple[str, Dtype]] = set()
    for case in checked(_cases(edition, signature, tool), covered):
        file.add(case)
    path = directory / _file_name(edition, signature.plain)
    path.parent.mkdir(exist_ok=True)
    file.save(path)
    return Written(file.manifest(), covered)


def generate(directory: Path, tool: Path) -> dict[int, str]:
    """Returns each edition's manifest."""
    known = {signature.plain: signature for signature in signatures(tool)}
    parts = [(edition, name) for edition, names in EDITIONS.items() for name in names]
    if lacking := set(known) - {name for _, name in parts}:
        sys.exit(f"golden: no edition has {', '.join(sorted(lacking))}")
    # Python 3.14 would start new interpreters, and those cannot import a package's __main__.
    with ProcessPoolExecutor(mp_context=multiprocessing.get_context("fork")) as pool:
        # Those with most operands take longest, so they start first.
        jobs = {
            (edition, name): pool.submit(_write, directory, tool, edition, known[name])
            for edition, name in sorted(parts, key=lambda part: -len(known[part[1]].roles))
        }
        written = {part: job.result() for part, job in jobs.items()}
    covered = {pair for each in written.values() for pair in each.covered}
    gaps = [
        f"{name} in {dtype.name}"
        for name, clause in CLAUSES.items()
        for dtype in clause.dtypes
        if (name, dtype) not in covered
    ]
    if gaps:
        sys.exit(f"golden: no case tests {', '.join(gaps)}")
    files = [[directory / _file_name(n, name) for name in sorted(EDITIONS[n])] for n in EDITIONS]
    endings = catalogue.write(directory / str(max(EDITIONS)), files)
    return {
        edition: "".join(written[edition, name].manifest for name in names) + ending
        for (edition, names), ending in zip(EDITIONS.items(), endings, strict=True)
    }


def _hold_to_manifest(edition: int, manifest: str, may_update: bool) -> None:
    path = Path(__file__).with_name("manifest.txt" if edition == 1 else f"manifest-{edition}.txt")
    if may_update and edition not in RELEASED:
        path.write_text(manifest)
    changes = list(difflib.unified_diff(path.read_text().splitlines(), manifest.splitlines(), n=0))
    if changes:
        advice = "and it is released" if edition in RELEASED else "to accept: make update-manifest"
        sys.exit("\n".join([*changes[2:], f"golden: edition {edition} has changed; {advice}"]))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m golden", description=__doc__)
    parser.add_argument("directory", type=Path, help="where to write the case files")
    parser.add_argument("tool", type=Path, help="the program opconform-rows")
    parser.add_argument("--update-manifest", action="store_true", help="accept changed cases")
    options = parser.parse_args()

    options.directory.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=options.directory) as name:
        scratch = Path(name)
        for edition, manifest in generate(scratch, options.tool.absolute()).items():
            _hold_to_manifest(edition, manifest, options.update_manifest)
        for file in sorted(scratch.rglob("*.*")):
            target = options.directory / file.relative_to(scratch)
            target.parent.mkdir(exist_ok=True)
            file.replace(target)


if __name__ == "__main__":
    main()
