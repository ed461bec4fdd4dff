"""Answers the command's requests for calls."""

import contextlib
import itertools
import random
from collections.abc import Iterator, Mapping
from dataclasses import asdict

from golden import builtin
from golden.call import Call
from golden.channel import Channel, Packet
from golden.conditions import coverage
from golden.conditions.observe import conditions_of
from golden.conditions.rules import Row
from golden.custom import workloads
from golden.custom.calls import Builder
from golden.custom.fuzz import CustomTarget
from golden.custom.shapes import TRAILING
from golden.declaration import declaration_of, declarations
from golden.encoding import Encoder, Json, Pools, decode_arguments
from golden.fuzz.choices import Choices
from golden.fuzz.cut import Arguments, cut
from golden.fuzz.draw import Target
from golden.fuzz.failures import Failure, Source, Trial, shrink
from golden.generic.edition_3 import valid_call
from golden.workloads.workload import Task, Traffic, call_of, copy


def with_call(head: Json, call: Call, version: int = 1) -> Packet:
    encoder = Encoder(version)
    return head | {"call": encoder.call(call)}, encoder.pools


class Server:
    """A request names one of the methods, and has its arguments."""

    version = 1  # Of the case file that a call would be in.

    def __init__(self, channel: Channel) -> None:
        self._channel, self._random = channel, random.Random()
        self._sources: Iterator[Source] = iter(())
        self._last: Trial | None = None
        self._failures: list[Failure] = []
        self.pools: Pools = {}  # The request's.

    def builder(self, op: str) -> Builder | None:
        """None for the first twelve operations."""
        return builtin.builders().get(op)

    def _with_case(self, head: Json, trial: Trial) -> Packet:
        packet, pools = with_call({}, trial.call, self.version)
        call = packet["call"] | {"conditions": trial.source.vocabulary.encode(trial.row)}
        case = {"op": trial.call.operation, "clause": trial.clause, "level": trial.source.level}
        return head | {"case": case | {"relies": trial.relies, "calls": [call]}}, pools

    def _judge(self, trial: Trial) -> Json:
        self._channel.send(*self._with_case({}, trial))
        return self._channel.receive()[0]

    def source(self, function: str, level: str, features: list[str], dtypes: list[str]) -> Source:
        if b := self.builder(function):
            return CustomTarget(b, level, dtypes)
        return Target(function, level, features, dtypes)

    def fuzz(self, seed: int, level: str, features: list[str], dtypes: Json) -> Packet:
        self._sources = itertools.cycle(
            [self.source(f, level, features, dtypes[f]) for f in dtypes]
        )
        self._random.seed(seed)
        return {}, {}

    def draw(self) -> Packet:
        """Some calls differ from the one before in one choice, which a cache may overlook."""
        if self._last and self._random.randrange(8) == 0:
            made = list(self._last.choices.made)
            made[self._random.randrange(len(made))] = self._random.getrandbits(64)
            self._last = self._last.source.trial(Choices(made, self._random))
        else:
            self._last = next(self._sources).trial(Choices(source=self._random))
        return self._with_case({}, self._last) if self._last else ({}, {})

    def explain(self, answer: Json) -> Packet:
        """The last call failed. It is judged again, as are others like it, before the reply."""
        trial = self._last
        assert trial
        trial.answer = answer
        if any(failure.covers(trial) for failure in self._failures):
            return {"found": "old"}, {}
        if not (again := self._judge(trial))["fails"] and not again["stopped"]:
            return {"found": "not-alone"}, {}
        shrunk = shrink(trial, self._judge)
        if earlier := next((each for each in self._failures if each.covers(shrunk)), None):
            earlier.widen(trial.row)
            return {"found": "old"}, {}
        self._failures.append(Failure(shrunk, self._judge))
        head = {"found": "new", "likely": self._failures[-1].pattern(), "answer": shrunk.answer}
        return self._with_case(head, shrunk)

    def remade(self, op: str, arguments: Arguments, like: Json, relies: list[str]) -> Call | None:
        """The call with those arguments, unless it relies on more. The command has the reference
        say whether it is valid."""
        if b := self.builder(op):
            call = b.call_with(arguments, like["conditions"])
        else:
            rule = "rounded" if any(each["rule"] == "sum" for each in like["outputs"]) else ""
            call = valid_call(declaration_of(op), op, arguments, rule)
        return call if call and call.relies <= {*relies, "tensor.in-place"} else None

    def roles(self, op: str) -> Mapping[str, str]:
        if not (b := self.builder(op)):
            return declaration_of(op).signature.operands(op)
        roles = {
            o.name: "element-index" if TRAILING in o.pattern else "slice-index"
            for o in b.d.operands
            if o.is_index and b.d.axis
        }
        return dict.fromkeys(b.d.parameters, "") | roles | ({"axis": "axis"} if b.d.axis else {})

    def cut(self, op: str, call: Json, relies: list[str]) -> Packet:
        """The command judges ever smaller calls, and keeps the last that fails like this one."""

        def fails(arguments: Arguments) -> bool:
            if not (made := self.remade(op, arguments, call, relies)):
                return False
            self._channel.send(*with_call({}, made, self.version))
            answer = self._channel.receive()[0]
            if answer["stopped"]:
                raise TimeoutError
            return bool(answer["fails"])

        arguments = dict(zip(self.roles(op), decode_arguments(call, self.pools), strict=False))
        with contextlib.suppress(TimeoutError):
            cut(arguments, self.roles(op), fails)
        return {}, {}

    def workloads(self, filters: list[str] | None) -> Packet:
        """Our kernels lack the later operations, so those are timed only if a filter names them."""
        listed = [
            {"op": w.form, "what": w.what, "swept": w.swept, "chained": w.chained}
            for declaration in declarations()
            for w in declaration.workloads
        ]
        for name in dict.fromkeys(each.partition("/")[0] for each in filters or ()):
            if (b := self.builder(name)) and b.d.benchmarks:
                listed += workloads.listed(b)
        return {"workloads": listed}, {}

    def workload(self, op: str, what: str, size: int, is_large: bool) -> Packet:
        if b := self.builder(op):
            call = workloads.call_of(b, what)
            return with_call(
                {"traffic": asdict(workloads.traffic_of(b, call)), "turns": 1}, call, 3
            )
        declaration = declaration_of(op)
        (workload,) = (w for w in declaration.workloads if (w.form, w.what) == (op, what))
        task = Task(declaration, op, workload.dtype, size, is_large)
        timed = workload.build(task)
        head: Json = {"traffic": asdict(timed.traffic), "turns": timed.turns}
        head["index"] = list(timed.arguments).index("index") if timed.turns > 1 else 0
        return with_call(head, call_of(task, timed))

    def limit(self, traffic: Json, on_device: bool) -> Packet:
        return with_call({}, copy(Traffic(**traffic), on_device))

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
