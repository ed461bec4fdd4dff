"""Times a workload on a port, in the fastest of the ways that the port has to spell it."""

from __future__ import annotations

import functools
import itertools
import mmap
from collections.abc import Callable
from typing import Any

from opconform_worker.hooks import Hooks, Unsupported, is_a
from opconform_worker.invocation import Invocation, Json, gives_results
from opconform_worker.timing import take_samples

Idiom = Callable[..., Any]  # Takes the preallocated outputs, and then the arguments.
HEATS = 3
CLOSE = 1.5  # An idiom that takes this much longer than the fastest gets no further heat.


class Workload:
    """It lasts through all rounds, so that what a framework compiles or copies is made once."""

    def __init__(
        self, request: Json, memory: mmap.mmap, hooks: Hooks, plain: Any, has_idioms: bool
    ) -> None:
        self._request, self._memory, self._hooks = request, memory, hooks
        self._rotation = request.get("rotation", {})
        self._name = request["operation"]
        self._is_in_place = not gives_results(request)
        self._copies = [self._copy(0)]
        self._indices: list[Any] = []
        self._turns = itertools.count()
        self._results: dict[int, Any] = {}
        offered = hooks.idioms(self._name, self._copies[0][1]) if has_idioms else None
        self.idioms: dict[str, Idiom] = offered or {}
        if plain and not self.idioms:
            self.idioms = {"": self._plain_idiom(plain)}

    def _plain_idiom(self, plain: Callable[..., Any]) -> Idiom:
        """Its result cannot be an argument: a plain function may return any kind of tensor."""

        def idiom(_: list[Any], *arguments: Any) -> Any:
            if is_chained:
                raise Unsupported("a chained workload needs the hook idioms()")
            result = plain(*arguments)
            return None if in_place else result

        is_chained, in_place = self._rotation.get("chained"), self._is_in_place
        return idiom

    def _copy(self, number: int) -> tuple[list[Any], list[Any]]:
        shift = number * self._rotation.get("stride", 0)
        request = self._request | {"at": [at + shift for at in self._request["at"]]}
        invocation = Invocation(request, self._memory, self._hooks)
        return invocation.preallocated_outputs(), invocation.arguments

    def _idiom(self, name: str) -> Idiom:
        return self.idioms.get(name) or next(iter(self.idioms.values()))

    def call_once(self, name: str, invocation: Invocation) -> Callable[[], Any]:
        """The call to judge."""
        outputs, arguments = invocation.preallocated_outputs(), invocation.arguments

        def call() -> Any:
            result = self._idiom(name)(outputs, *arguments)
            if self._is_in_place and result is not None:
                arguments[0] = result
            return result

        return call

    def _repeatable(self, name: str) -> Callable[[], Any]:
        rotation, in_place = self._rotation, self._is_in_place
        copies, turns = rotation.get("copies", 1), rotation.get("turns", 1)
        self._copies += map(self._copy, range(len(self._copies), copies))
        if turns > 1 and not self._indices:
            invocation = Invocation(self._request, self._memory, self._hooks)
            self._indices = [invocation.block(rotation["index"], turn) for turn in range(turns)]
        idiom = self._idiom(name)
        chained, counter, held = rotation.get("chained"), self._turns, self._copies
        if copies * turns == 1 and not in_place and not chained:
            return functools.partial(idiom, held[0][0], *held[0][1])

        results = self._results if rotation.get("holds_results") else None

        def call() -> None:
            turn = next(counter)
            outputs, arguments = held[turn % copies]
            if turns > 1:
                arguments[rotation["index"]] = self._indices[turn // copies % turns]
            result = idiom(outputs, *arguments)
            if results is not None:
                results[turn % copies] = result
            if chained and result is outputs[0]:
                outputs[0] = arguments[0]
            if (chained or in_place) and result is not None:
                arguments[0] = result

        return call

    def samples(self, name: str, budget: float) -> list[float]:
        shortest = self._request["shortest_batch"]
        return take_samples(self._repeatable(name), self._hooks.synchronize, budget, shortest)

    def _warm_up(self, name: str) -> None:
        """A first call may compile, and a function argument is a new one in each copy."""
        call = self._repeatable(name)
        for _ in self._copies:
            call()

    def _first_heat(self, name: str, budget: float) -> float | None:
        try:
            self._warm_up(name)
        except Exception as error:
            if is_a(error, "Unsupported"):
                return None
            raise
        return min(self.samples(name, budget)) if len(self.idioms) > 1 else budget

    def choose(self, budget: float) -> str:
        """The name of the fastest idiom."""
        first = {name: self._first_heat(name, budget) for name in self.idioms}
        times = {name: seconds for name, seconds in first.items() if seconds}
        for _ in range(HEATS - 1):
            close = [name for name in times if times[name] < CLOSE * min(times.values())]
            for name in close if len(close) > 1 else ():
                times[name] = min(times[name], *self.samples(name, budget))
        return min(times, key=times.__getitem__, default="")
