"""Writes the golden set, and holds it to the committed manifest."""

import argparse
import difflib
import sys
from pathlib import Path

from golden import apply, copysign, index_fill
from golden.case import checked
from golden.clauses import CLAUSES
from golden.dtypes import Dtype
from golden.writer import CaseFile

OPERATIONS = {"copysign": copysign.cases, "index_fill": index_fill.cases, "apply": apply.cases}
MANIFEST = Path(__file__).with_name("manifest.txt")


def generate() -> dict[str, CaseFile]:
    files = {name: CaseFile() for name in OPERATIONS}
    covered: set[tuple[str, Dtype]] = set()
    for name, cases in OPERATIONS.items():
        for case in checked(cases(), covered):
            files[name].add(case)
    gaps = [
        f"{name} in {dtype.name}"
        for name, clause in CLAUSES.items()
        for dtype in clause.dtypes
        if (name, dtype) not in covered
    ]
    if gaps:
        sys.exit(f"golden: no case tests {', '.join(gaps)}")
    return files


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m golden", description=__doc__)
    parser.add_argument("directory", type=Path, help="where to write the case files")
    parser.add_argument("--update-manifest", action="store_true", help="accept changed cases")
    options = parser.parse_args()

    files = generate()
    manifest = "".join(file.manifest() for file in files.values())
    if options.update_manifest:
        MANIFEST.write_text(manifest)
    elif changes := list(
        difflib.unified_diff(MANIFEST.read_text().splitlines(), manifest.splitlines(), n=0)
    ):
        advice = "golden: the cases differ from the manifest; to accept them: make update-manifest"
        sys.exit("\n".join([*changes[2:], advice]))
    options.directory.mkdir(parents=True, exist_ok=True)
    for name, file in files.items():
        file.save(options.directory / f"{name}.h5")


if __name__ == "__main__":
    main()
