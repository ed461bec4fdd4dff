"""The generator's requests, for a user's file in place of the built-in operations."""

import ctypes
import gc
import hashlib
import sys
import time

from golden.channel import Channel, Packet
from golden.conditions.rules import Row
from golden.conditions.tuples import Tuples
from golden.custom.calls import RAISES, Builder
from golden.custom.cases import Cases
from golden.custom.loading import blaming, explained, load
from golden.custom.workloads import listed
from golden.encoding import Encoder, Json, index_of
from golden.exact.calls import ExactBuilder
from golden.exact.own_cases import exact_cases
from golden.serve import Server

VERSION = 3
PATIENCE = 30  # Seconds between notes of progress.
M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3


class CustomServer(Server):
    version = VERSION

    def __init__(self, channel: Channel, path: str) -> None:
        super().__init__(channel)
        self._path = path
        self._builders: dict[str, Builder] = {}

    def builder(self, op: str) -> Builder:
        return self._builders[op]

    def operations(self) -> Packet:
        """It is the first request."""
        self._builders = load(self._path)
        # Else a tenth of the time goes into page faults, and into scanning a framework's objects.
        for parameter in (M_TRIM_THRESHOLD, M_MMAP_THRESHOLD):
            ctypes.CDLL(None).mallopt(parameter, 32 << 20)
        gc.freeze()
        return {"operations": [each.description() for each in self._builders.values()]}, {}

    def cases(self, op: str, is_quick: bool) -> Packet:
        b, encoder, due = self._builders[op], Encoder(VERSION), time.monotonic() + PATIENCE
        entries: list[Json] = []
        with blaming(b.d.place):
            made = (
                exact_cases(b, is_quick)
                if isinstance(b, ExactBuilder)
                else Cases(b).cases(is_quick)
            )
            for case in made:
                if time.monotonic() > due:
                    print(
                        f"opconform: {len(entries)} cases of {op} are made so far", file=sys.stderr
                    )
                    due += PATIENCE
                entries.append(encoder.case(case))
                for call, encoded in zip(case.calls, entries[-1]["calls"], strict=True):
                    encoded["conditions"] = b.vocabulary.encode(call.conditions)
        digest = hashlib.sha256(" ".join(each["id"] for each in entries).encode()).hexdigest()[:32]
        head: Json = {"index": index_of(VERSION, digest, b.description(), entries)}
        first = f": {explained(b.first_raised, *b.d.place)}" if b.first_raised else ""
        head["notes"] = [
            f"{count} calls of {op} are not made, as its model {why}{first * (why == RAISES)}"
            for why, count in b.skipped.items()
        ]
        return head, encoder.pools

    def workloads(self, filters: list[str] | None) -> Packet:
        return {"workloads": [each for b in self._builders.values() for each in listed(b)]}, {}

    def coverage(self, cases: dict[str, list[Row]]) -> Packet:
        lines = []
        for name, rows in cases.items():
            v = self._builders[name].vocabulary
            tuples = Tuples(v)
            for row in rows:
                tuples.add(row)
            lines += [
                f"Conditions of {name}",
                *(f"  {c:16} {' '.join(v.values[c])}" for c in v.values),
            ]
            lines.append(
                f"{len(rows)} cases have {tuples.count(2)} pairs and {tuples.count(3)} triples.\n"
            )
        return {"text": "\n".join(lines)}, {}
