"""Makes calls for the command, by the protocol in harness/cases/generator.h."""

import contextlib
import itertools
import json
import random
import signal
import sys
from collections.abc import Iterator
from dataclasses import asdict

from golden.call import Call
from golden.conditions import coverage
from golden.conditions.observe import conditions_of
from golden.conditions.rules import Row
from golden.declaration import declaration_of, declarations
from golden.encoding import WIDTHS, Encoder, Json, Pools, decode_arguments
from golden.fuzz.choices import Choices
from golden.fuzz.draw import Target
from golden.fuzz.failures import Failure, Trial, shrink, trial_of
from golden.workloads.workload import Task, Traffic, call_of, copy

Packet = tuple[Json, Pools]


def _send(head: Json, pools: Pools) -> None:
    sizes = [len(pools.get(width, b"")) for width in WIDTHS]
    line = json.dumps(head | {"pools": sizes}, separators=(",", ":")) + "\n"
    sys.stdout.buffer.writelines([line.encode(), *(pools.get(width, b"") for width in WIDTHS)])
    sys.stdout.buffer.flush()


def _receive() -> Packet:
    """Ends the program if the command has gone."""
    head = json.loads(sys.stdin.buffer.readline() or sys.exit())
    return head, dict(zip(WIDTHS, map(sys.stdin.buffer.read, head["pools"]), strict=True))


def _with_call(head: Json, call: Call) -> Packet:
    encoder = Encoder(version=1)
    return head | {"call": encoder.call(call)}, encoder.pools


def _with_case(head: Json, trial: Trial) -> Packet:
    drawn, target = trial.drawn, trial.target
    packet, pools = _with_call({}, drawn.call)
    call = packet["call"] | {"conditions": target.declaration.vocabulary.encode(trial.row)}
    case = {"op": target.form, "clause": drawn.clause, "level": target.level}
    return head | {"case": case | {"relies": drawn.relies, "calls": [call]}}, pools


def _judge(trial: Trial) -> Json:
    _send(*_with_case({}, trial))
    return _receive()[0]


class Server:
    """A request names one of the methods, and has its arguments."""

    def __init__(self) -> None:
        self._targets: Iterator[Target] = iter(())
        self._random = random.Random()
        self._last: Trial | None = None
        self._failures: list[Failure] = []
        self.pools: Pools = {}  # The request's.

    def fuzz(self, seed: int, level: str, features: list[str], dtypes: Json) -> Packet:
        self._targets = itertools.cycle([Target(f, level, features, dtypes[f]) for f in dtypes])
        self._random.seed(seed)
        return {}, {}

    def draw(self) -> Packet:
        self._last = trial_of(next(self._targets), Choices(source=self._random))
        return _with_case({}, self._last) if self._last else ({}, {})

    def explain(self, answer: Json) -> Packet:
        """The last call failed. It is judged again, as are others like it, before the reply."""
        trial = self._last
        assert trial
        trial.answer = answer
        if any(failure.covers(trial) for failure in self._failures):
            return {"found": "old"}, {}
        if not (again := _judge(trial))["fails"] and not again["stopped"]:
            return {"found": "not-alone"}, {}
        shrunk = shrink(trial, _judge)
        if earlier := next((each for each in self._failures if each.covers(shrunk)), None):
            earlier.widen(trial.row)
            return {"found": "old"}, {}
        self._failures.append(Failure(shrunk, _judge))
        head = {"found": "new", "likely": self._failures[-1].pattern(), "answer": shrunk.answer}
        return _with_case(head, shrunk)

    def workloads(self) -> Packet:
        listed = [
            {"op": w.form, "what": w.what, "swept": w.swept, "chained": w.chained}
            for declaration in declarations()
            for w in declaration.workloads
        ]
        return {"workloads": listed}, {}

    def workload(self, op: str, what: str, size: int, is_large: bool) -> Packet:
        declaration = declaration_of(op)
        (workload,) = (w for w in declaration.workloads if (w.form, w.what) == (op, what))
        task = Task(declaration, op, workload.dtype, size, is_large)
        timed = workload.build(task)
        head: Json = {"traffic": asdict(timed.traffic), "turns": timed.turns}
        head["index"] = list(timed.arguments).index("index") if timed.turns > 1 else 0
        return _with_call(head, call_of(task, timed))

    def limit(self, traffic: Json, on_device: bool) -> Packet:
        return _with_call({}, copy(Traffic(**traffic), on_device))

    def coverage(self, cases: dict[str, list[Row]]) -> Packet:
        return {"text": coverage.report(cases)}, {}

    def conditions(self, calls: list[tuple[str, Json]]) -> Packet:
        """For the calls of a case file that does not have them."""
        found = []
        for form, call in calls:
            vocabulary = declaration_of(form).vocabulary
            names = vocabulary.signature.operands(form)  # Arguments count by their positions.
            arguments = dict(zip(names, decode_arguments(call, self.pools), strict=False))
            row = conditions_of(vocabulary, form, arguments)
            found.append(vocabulary.encode(row))
        return {"conditions": found}, {}


def main() -> None:
    server = Server()
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    with contextlib.suppress(ConnectionError):
        while True:
            request, server.pools = _receive()
            _send(*getattr(server, request["request"])(**request["arguments"]))
