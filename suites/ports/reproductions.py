"""Runs the reproductions in the manual under their frameworks, with nothing of opconform involved.

python3 reproductions.py ENVS [FRAMEWORK...]

With no framework named it runs all, and checks the page's counts against the bugs that reproduced.
"""

import collections
import json
import re
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
BUGS, CONVENTIONS = (HERE.parents[1] / f"docs/{name}.md" for name in ("deviations", "frameworks"))
ENVIRONMENTS = {"PyTorch": "torch", "Paddle": "paddle", "JAX": "jax", "NumPy": "jax"}


class Row(NamedTuple):
    bug: str  # Its number, or nothing for what is not counted.
    framework: str
    code: str
    gives: str
    right: str


def without_version(title):
    return title.rpartition(" ")[0]


def rows_of(page):
    """Those of each table with a reproduction. Its framework is in a column, or in the heading."""
    heading, columns = "", []
    for line in page.read_text().splitlines():
        if not line.startswith("|"):
            heading, columns = line.lstrip("# ") if line.startswith("##") else heading, []
            continue
        cells = [cell.strip() for cell in line.split("|")[1:-1]]
        if not columns:
            columns = cells
        elif "reproduction" in columns and not line.startswith("|--"):
            row = dict(zip(columns, cells, strict=True))
            texts = (row[column].strip("`") for column in ("reproduction", "gives", "right"))
            yield Row(row.get("bug", ""), without_version(row.get("framework", heading)), *texts)


def preambles():
    found = re.findall(r"^### ([^\n]*)\n\n```python\n(.*?)```", BUGS.read_text(), re.S | re.M)
    return {without_version(title): code for title, code in found}


def reproduced(environments, framework, rows):
    """The rows that give what the page says, which is not the right result."""
    python = Path(environments, ENVIRONMENTS.get(framework, "others"), "bin/python")
    request = json.dumps([preambles()[framework], [row.code for row in rows]])
    run = subprocess.run(
        [python, HERE / "evaluate.py"], input=request, capture_output=True, text=True
    )
    if run.returncode:
        sys.exit(f"{framework}: {run.stderr}")
    good = []
    for row, got in zip(rows, json.loads(run.stdout), strict=True):
        if got == row.gives != row.right:
            good.append(row)
        else:
            print(f"{row.code}\n  gives {got}, but the page says {row.gives}")
    print(f"{framework}: {len(good)} passed, {len(rows) - len(good)} failed")
    return good


def counts_agree(rows):
    """Each table follows "**N bugs**: N in FRAMEWORK and N in FRAMEWORK.", and numbers on."""
    bugs = sorted({(int(row.bug), row.framework) for row in rows if row.bug})
    agree = [number for number, _ in bugs] == list(range(1, len(bugs) + 1))
    for total, shares in re.findall(r"\*\*(\d+) bugs\*\*:(.*?)\.\s", BUGS.read_text(), re.S):
        shares = re.findall(r"(\d+) in (.+?)(?:,| and|$)", " ".join(shares.split()))
        own, bugs = bugs[: int(total)], bugs[int(total) :]
        found = collections.Counter(framework for _, framework in own)
        print(f"{len(own)} bugs reproduced, and the page says {total}: {dict(found)}")
        agree &= len(own) == int(total) and found == {name: int(count) for count, name in shares}
    return agree and not bugs


def main(environments, *named):
    rows = [*rows_of(BUGS), *rows_of(CONVENTIONS)]
    rows = [row for row in rows if row.framework in named or not named]
    good = []
    for framework in dict.fromkeys(row.framework for row in rows):
        good += reproduced(environments, framework, [r for r in rows if r.framework == framework])
    is_counted = bool(named) or counts_agree(good)
    sys.exit(not (rows and len(good) == len(rows) and is_counted))


if __name__ == "__main__":
    main(*sys.argv[1:])
