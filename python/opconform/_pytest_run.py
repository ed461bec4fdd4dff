"""One run of the command, shown as a pytest test for each operation and clause.

The first test that needs verdicts runs the command for all that are selected, so that they are the
verdicts of one whole run. xdist's workers share it through a directory.
"""

from __future__ import annotations

import fcntl
import functools
import pickle
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import Any

import pytest

from opconform._check import CaseResult, Result, check
from opconform._command import CommandError, list_cases

Key = tuple[str, str]  # An operation and a clause.
_LIST_OPTIONS = (
    "filter",
    "exclude",
    "clause",
    "level",
    "quick",
    "edition",
    "golden",
    "operations",
    "python",
)
_MOST_SHOWN = 5
_NODE = "opconform"


def _last_first(notes: str) -> str:
    """The command ends with the cause, and pytest's summary shows a message's first line."""
    earlier, _, last = notes.strip().rpartition("\n")
    return f"{last}\n{earlier}".strip()


def _trouble_with(result: Result) -> str | None:
    """Why the tests would not tell the whole truth of this run, if that is so."""
    if result.data["unmatched"]:
        return "\n".join(result.data["unmatched"])
    fails_without_a_case = not result.ok and not any(c.failed for c in result.cases.values())
    if result.partial or result.data["unjudged"] or fails_without_a_case:
        return _last_first(result.notes or result.output)
    return None


def _failure_text(result: Result, failed: list[CaseResult], total: int) -> str:
    rest = {case.id: case for case in failed}
    parts = []
    for finding in result.findings:
        if own := [rest.pop(case.id) for case in finding.cases if case.id in rest]:
            parts.append(f"{finding.title}\n{finding.rule}\n{own[0]}")
    # No finding has those that are missing, required or listed in vain.
    parts += {(case.verdict, case.reason): str(case) for case in rest.values()}.values()
    if len(parts) > _MOST_SHOWN:
        parts[_MOST_SHOWN:] = [f"and {len(parts) - _MOST_SHOWN} more findings"]
    lead = f"{len(failed)} of {total} cases fail: {failed[0].message or failed[0].verdict}"
    return "\n\n".join([lead, *parts])


def _summary(result: Result) -> str:
    counts = ", ".join(f"{count} {verdict}" for verdict, count in result.counts.most_common())
    lines = [f"{result.data['port']}: {result.port_version}", f"cases: {counts}"]
    lines += [f"left out: {n} that need {need}" for need, n in result.data["left_out"].items()]
    lines += [f"left out by OPERATIONS: {name}" for name in result.data["unlisted"]]
    lines += [f"timed out once: {c.id}" for c in result.cases.values() if "unconfirmed" in c.data]
    return result.notes + "\n".join([*lines, result.output.splitlines()[-1]])


class Run:
    def __init__(self, config: pytest.Config, port: str, options: dict[str, Any]) -> None:
        self._port, self._options = port, options
        self._cwd = config.invocation_params.dir
        self._session: pytest.Session
        # pytest would look for a file behind each id of ours.
        self.named = [each for each in config.args if each.startswith(f"{_NODE}::")]
        config.args[:] = [each for each in config.args if each not in self.named]
        worker = getattr(config, "workerinput", {})
        options["jobs"] = options["jobs"] or worker.get("workercount")
        if Path(worker.get("opconform", "/absent")).is_dir():
            self._shared = Path(worker["opconform"])
        else:  # This is no worker, or one on another machine.
            self._shared = Path(tempfile.mkdtemp(prefix="opconform-"))
            config.add_cleanup(functools.partial(shutil.rmtree, self._shared))

    @functools.cached_property
    def families(self) -> dict[Key, set[str]]:
        """For each test, globs of its cases."""
        families = defaultdict(set)
        for case in list_cases({name: self._options[name] for name in _LIST_OPTIONS}, self._cwd):
            families[case.operation, case.clause].add("/".join(case.id.split("/")[:2]) + "/*")
        return families

    def _deselected(self) -> list[str]:
        """Globs of the cases that no selected test needs."""
        keys = {item.key for item in self._session.items if isinstance(item, ClauseTest)}
        operations = {operation for operation, _ in keys}
        globs = set()
        for (operation, _), own in self.families.items():
            globs |= own if operation in operations else {f"{operation}/*"}
        return sorted(globs.difference(*(self.families[key] for key in keys)))

    def _judge(self) -> Result | str:
        exclude = [*(self._options["exclude"] or ()), *self._deselected()]
        options: dict[str, Any] = self._options | {"exclude": exclude}
        try:
            result = check(self._port, cwd=self._cwd, **options)
        except CommandError as error:
            return _last_first(str(error))
        (self._shared / "summary").write_text(_summary(result), "utf-8")
        return _trouble_with(result) or result

    @functools.cached_property
    def outcome(self) -> Result | str:
        """The result, or why there is none to go by."""
        with (self._shared / "outcome").open("a+b") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            file.seek(0)
            outcome: Result | str
            if stored := file.read():
                outcome = pickle.loads(stored)
            else:
                outcome = self._judge()
                file.write(pickle.dumps(outcome))
        return outcome

    @functools.cached_property
    def cases(self) -> dict[Key, list[CaseResult]]:
        assert isinstance(self.outcome, Result)
        cases = defaultdict(list)
        for case in self.outcome.cases.values():
            cases[case.operation, case.clause].append(case)
        return cases

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput["opconform"] = str(self._shared)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> Generator[None, Any, None]:
        report = (yield).get_result()
        if isinstance(collector, pytest.Session):
            self._session = collector
            report.result.append(Tests.from_parent(collector, name=_NODE, nodeid=_NODE, run=self))

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if (self._shared / "summary").exists():
            terminalreporter.section("opconform")
            terminalreporter.write_line((self._shared / "summary").read_text("utf-8"))


class Tests(pytest.Collector):
    def __init__(self, *, run: Run, **node: Any) -> None:
        super().__init__(**node)
        self._run = run

    def collect(self) -> Iterator[ClauseTest]:
        try:
            keys = {f"{_NODE}::{'/'.join(key)}": key for key in sorted(self._run.families)}
        except CommandError as error:
            raise self.CollectError(str(error)) from None
        if unknown := [each for each in self._run.named if each not in keys]:
            raise self.CollectError(f"the options select no test {unknown[0]}")
        for key in (keys[each] for each in dict.fromkeys(self._run.named or keys)):
            # With brackets in a name, pytest 9.2's --lf would not know it again.
            yield ClauseTest.from_parent(self, name="/".join(key), run=self._run, key=key)


class ClauseTest(pytest.Item):
    def __init__(self, *, run: Run, key: Key, **node: Any) -> None:
        super().__init__(**node)
        self._run, self.key = run, key

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.config.rootpath / _NODE, 0, "{}: {}".format(*self.key)

    def setup(self) -> None:
        if isinstance(self._run.outcome, str):
            pytest.fail(self._run.outcome, pytrace=False)

    def runtest(self) -> None:
        result, cases = self._run.outcome, self._run.cases[self.key]
        assert isinstance(result, Result)
        if failed := [case for case in cases if case.failed]:
            pytest.fail(_failure_text(result, failed, len(cases)), pytrace=False)
        if known := [case for case in cases if case.verdict == "expected"]:
            reasons = " ".join(dict.fromkeys(case.reason for case in known))
            pytest.xfail(f"{len(known)} of {len(cases)} cases: {reasons}")
            # --runxfail makes that call do nothing.
            pytest.fail(_failure_text(result, known, len(cases)), pytrace=False)
        if not cases:
            pytest.skip(f"the run left its cases out, or edition {result.edition} has none")
        if not any(case.verdict == "pass" for case in cases):
            pytest.skip(f"unsupported: {cases[0].message}")
