"""Generates the golden set. `make` runs these steps."""

import argparse
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from golden import builtin, editions, manual, rows_update


def _update(directory: Path) -> None:
    """Remakes what is committed for the open edition: its rows, its manifest and the manual."""
    new = [each for each in builtin.FAMILIES if builtin.edition_of(each) not in editions.RELEASED]
    with_rows = [each for each in rows_update.families() if each in new]
    with ProcessPoolExecutor() as pool:
        list(pool.map(partial(rows_update.update, edition=editions.NEWEST), with_rows))
        list(
            pool.map(
                partial(editions.write_unit, directory=directory, may_update=True), editions.units()
            )
        )
    editions.write_declarations(directory)
    editions.write_catalogue(directory, may_update=True)
    page = Path(__file__).parents[1] / "docs/semantics.md"
    page.write_text(manual.updated(page.read_text()))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m golden", description=__doc__)
    parser.add_argument("directory", type=Path, help="where the case files go")
    parser.add_argument("step", choices=("cases", "declarations", "catalogue", "update"))
    parser.add_argument("unit", nargs="?", help="the operation or the family whose cases to write")
    options = parser.parse_args()
    options.directory.mkdir(parents=True, exist_ok=True)
    try:
        if options.step == "update":
            _update(options.directory)
        elif options.step == "declarations":
            editions.write_declarations(options.directory)
        elif options.step == "catalogue":
            editions.write_catalogue(options.directory, may_update=False)
        else:
            editions.write_unit(options.unit, options.directory, False)
    except editions.GoldenError as error:
        sys.exit(f"golden: {error}")


if __name__ == "__main__":
    main()
