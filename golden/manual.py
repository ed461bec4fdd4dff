"""Makes the tables of docs/semantics.md from the declarations."""

import re

from golden import builtin
from golden.clauses import CLAUSES
from golden.declaration import Declaration, declarations

_CLAUSE_TABLE = re.compile(r"^<!-- clauses: (.*) -->\n(?:\|.*\n)*", re.MULTILINE)
_CALL_TABLE = re.compile(r"^<!-- (.*calls) -->\n(?:\|.*\n)*", re.MULTILINE)


def _call(d: Declaration) -> str:
    return f"{d.signature.plain}({', '.join(d.signature.roles)})"


def _later_calls(is_exact: bool) -> str:
    lines = ["| call | dtypes | clauses |\n|---|---|---|\n"]
    for name, b in builtin.builders().items():
        if bool(b.d.exact) != is_exact:
            continue
        kinds = {
            "floats" if t.is_float else "bool" if t.name == "bool" else "integers": 0
            for t in b.d.dtypes
        }
        groups = dict.fromkeys(each.partition(".")[0] for each in b.d.clauses)
        groups = {name: None for name in groups if name not in ("tensor", "result")}
        call = f"{name}({', '.join(b.d.parameters)})"
        lines.append(f"| `{call}` | {', '.join(kinds)} | {', '.join(groups)} |\n")
    return "".join(lines)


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
    tables = {"calls": _calls(), "exact calls": _later_calls(True)}
    tables["bounded calls"] = _later_calls(False)
    placed = " ".join(_CLAUSE_TABLE.findall(page)).split()
    if lacking := dict.fromkeys(
        each for name in CLAUSES if (each := name.partition(".")[0]) not in placed
    ):
        page += f"\n<!-- clauses: {' '.join(lacking)} -->\n"
    page = _CLAUSE_TABLE.sub(_clauses, page)
    return _CALL_TABLE.sub(lambda found: f"<!-- {found[1]} -->\n{tables[found[1]]}", page)
