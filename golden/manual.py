"""Makes the tables of docs/semantics.md from the declarations."""

import re

from golden.clauses import CLAUSES
from golden.declaration import Declaration, declarations

_CLAUSE_TABLE = re.compile(r"^<!-- clauses: (.*) -->\n(?:\|.*\n)*", re.MULTILINE)
_CALL_TABLE = re.compile(r"^(<!-- calls -->\n)(?:\|.*\n)*", re.MULTILINE)


def _call(d: Declaration) -> str:
    return f"{d.signature.plain}({', '.join(d.signature.roles)})"


def _calls() -> str:
    lines = ["| call | in-place form | the gradient gives |\n|---|---|---|\n"]
    for d in declarations():
        gradients = ", ".join(f"d{name}" for name in d.signature.differentiable)
        lines.append(f"| `{_call(d)}` | {'yes' * bool(d.signature.in_place)} | {gradients} |\n")
    return "".join(lines)


def _clauses(marker: re.Match[str]) -> str:
    """The marker names what the clauses' names start with."""
    rows = [
        f"| `{name}` | {clause.level} | {clause.text} |\n"
        for prefix in marker[1].split()
        for name, clause in CLAUSES.items()
        if name.partition(".")[0] == prefix
    ]
    return (
        f"<!-- clauses: {marker[1]} -->\n| clause | level | rule |\n|---|---|---|\n{''.join(rows)}"
    )


def updated(page: str) -> str:
    """An operation that no table has yet gets a section at the end."""
    placed = " ".join(_CLAUSE_TABLE.findall(page)).split()
    for d in declarations():
        if d.signature.plain not in placed:
            page += f"\n## {_call(d)}\n\n<!-- clauses: {d.signature.plain} -->\n"
    return _CALL_TABLE.sub(lambda found: found[1] + _calls(), _CLAUSE_TABLE.sub(_clauses, page))
