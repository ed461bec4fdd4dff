"""`opconform check`, and its JSON as objects. The command makes every verdict."""

from __future__ import annotations

import json
import tempfile
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from opconform._command import CommandError, File, Selection, Texts, run

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Options(Selection, total=False):
    filter: Texts | None
    golden: File | None
    operations: File | None
    expect: File | Iterable[File] | None
    baseline: File | Iterable[File] | None
    require: Texts | None
    python: File | Mapping[str, File] | None
    port_option: Texts | Mapping[str, object] | None
    threads: int | None
    timeout: float | None
    jobs: int | None
    memory: int | None
    shard: str | None
    max_failures: int | None
    verbose: bool
    json: File | None
    junit: File | None
    draft: File | None
    save_baseline: File | None


@dataclass(frozen=True)
class CaseResult:
    """`data` is the case's whole entry in the JSON."""

    id: str
    operation: str
    clause: str
    level: str
    verdict: str
    message: str
    data: Mapping[str, Any] = field(repr=False, hash=False)

    @property
    def failed(self) -> bool:
        """Whether its verdict is one that fails the run."""
        if self.verdict == "unsupported":
            return bool(self.data.get("required"))
        return self.verdict not in ("pass", "expected")

    @property
    def reason(self) -> str:
        """What the expectations or the baseline say of it, if they list it."""
        return str(self.data.get("expectation", {}).get("reason", ""))

    def __str__(self) -> str:
        rows = {"call": self.data.get("call")}
        if element := self.data.get("element"):
            inputs = [f"{name} = {value}" for name, value in element.get("inputs", {}).items()]
            rows["first at"] = ", ".join([f"{element['output']}{element['position']}", *inputs])
            rows |= {"expected": element["expected"], "got": element["got"]}
            rows["allowed"] = element.get("allowed")
        rows["listed"] = self.reason
        rows["baseline"] = self.data.get("baseline", {}).get("was")
        rows |= {name: self.data.get(name) for name in ("stderr", "rerun")}
        lines = [self.message, *(f"{name:9} {text}" for name, text in rows.items() if text)]
        return "\n  ".join([f"{self.verdict}: {self.id}", *filter(None, lines)])


@dataclass(frozen=True)
class Finding:
    """Failures with one cause. `when` has the conditions they share; the best example is first."""

    clause: str
    level: str
    rule: str
    when: Mapping[str, list[str]] = field(hash=False)
    cases: tuple[CaseResult, ...] = field(repr=False)
    symptom: str = ""

    @property
    def title(self) -> str:
        conditions = ", ".join(f"{name} is {' or '.join(each)}" for name, each in self.when.items())
        return f"{self.clause} ({self.level})" + (f", where {conditions}" if conditions else "")

    def __str__(self) -> str:
        return f"{self.title}\n{self.rule}\n{self.cases[0]}"


@dataclass(frozen=True, repr=False)
class Result:
    """`output` and `notes` are the command's stdout and stderr, and `data` is its JSON."""

    ok: bool
    port_version: str
    edition: int
    partial: bool
    cases: Mapping[str, CaseResult]
    findings: tuple[Finding, ...]
    output: str
    notes: str
    data: Mapping[str, Any]

    @property
    def counts(self) -> Counter[str]:
        """The number of cases with each verdict."""
        return Counter(case.verdict for case in self.cases.values())

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        return f"<Result ok={self.ok} findings={len(self.findings)} counts={dict(self.counts)}>"

    def __str__(self) -> str:
        return self.notes + self.output


def _case(entry: dict[str, Any]) -> CaseResult:
    id, operation, clause, level = entry["id"], entry["op"], entry["clause"], entry["level"]
    message = entry.get("message", "")
    return CaseResult(id, operation, clause, level, entry["verdict"], message, entry)


def _finding(entry: dict[str, Any], clauses: Any, cases: dict[str, CaseResult]) -> Finding:
    clause, members = clauses[entry["clause"]], tuple(cases[id] for id in entry["cases"])
    return Finding(
        entry["clause"], clause["level"], clause["text"], entry["when"], members, entry["symptom"]
    )


def check(port: File, *, cwd: File | None = None, **options: Unpack[Options]) -> Result:
    """Judges a port. The keywords are the options of `opconform check`, with _ for -.

    A list repeats an option, and a dict gives its KEY=VALUE pairs. Raises CommandError if the
    command gives no verdict.
    """
    with tempfile.TemporaryDirectory() as scratch:
        file = options.get("json") or Path(scratch, "check.json")
        done = run("check", port, options={**options, "json": file}, cwd=cwd)
        try:
            data = json.loads(Path(cwd or "", file).read_bytes())
        except (OSError, ValueError) as error:
            raise CommandError(f"{done.stderr}opconform check left no results: {error}") from None
    cases = {entry["id"]: _case(entry) for entry in data["cases"]}
    return Result(
        ok=done.stdout.splitlines()[-1].startswith("PASS"),
        port_version=data["port_version"],
        edition=data["edition"],
        partial=data["partial"],
        cases=cases,
        findings=tuple(_finding(each, data["clauses"], cases) for each in data["findings"]),
        output=done.stdout,
        notes=done.stderr,
        data=data,
    )
