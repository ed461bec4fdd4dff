"""Generates the golden set. `make` runs these steps."""

import argparse
import sys
from pathlib import Path

from golden import covering, editions, manual
from golden.builder import row_search, rows
from golden.declaration import Declaration, declaration_of, declarations


def _update_rows(d: Declaration) -> None:
    path, lines = rows.path_of(d.signature.plain), [row_search.heading(d)]
    if path.exists() and path.read_text().startswith(lines[0]):
        return
    for form in d.signature.forms:  # A mistake in the declaration should not wait for the search.
        for number, recipe in enumerate(row_search.random_recipes(d, form, 2000)):
            covering.case_of(d, recipe, number)
    for form in d.signature.forms:
        print(f"golden: searching for the rows of {form}", flush=True)
        lines += row_search.covering_array(d, form)
    path.write_text("".join(lines))


def _update(directory: Path) -> None:
    """Remakes what is committed for the open edition: its rows, its manifest and the manual."""
    for d in declarations():
        if is_open := d.edition not in editions.RELEASED:
            _update_rows(d)
        if is_open or not editions.is_written(d, directory):
            editions.write_operation(d, directory, may_update=True)
    editions.write_catalogue(directory, may_update=True)
    page = Path(__file__).parents[1] / "docs/semantics.md"
    page.write_text(manual.updated(page.read_text()))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m golden", description=__doc__)
    parser.add_argument("directory", type=Path, help="where the case files go")
    parser.add_argument("step", choices=("cases", "catalogue", "update"))
    parser.add_argument("operation", nargs="?", help="whose cases to write")
    options = parser.parse_args()
    options.directory.mkdir(parents=True, exist_ok=True)
    try:
        if options.step == "update":
            _update(options.directory)
        elif options.step == "catalogue":
            editions.write_catalogue(options.directory, may_update=False)
        else:
            editions.write_operation(declaration_of(options.operation), options.directory, False)
    except editions.GoldenError as error:
        sys.exit(f"golden: {error}")


if __name__ == "__main__":
    main()
