"""Writes a case file, as docs/formats.md describes it."""

import hashlib
import json
import math
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from golden.case import Case
from golden.conditions.observe import conditions_of
from golden.conditions.vocabulary import Conditions, Vocabulary
from golden.encoding import Encoder, Json, index_of

LONGEST_SPELLED_OUT = {1: math.inf, 2: 256, 3: 32}  # By version. Longer results have a digest.
CHUNK = 1 << 16  # Elements. The command reads patterns in blocks of this size.


class CaseFile:
    def __init__(self, description: Json, vocabulary: Conditions, version: int) -> None:
        self._description, self._vocabulary, self._version = description, vocabulary, version
        self._encoder = Encoder(version, LONGEST_SPELLED_OUT[version])
        self._cases: list[Json] = []
        self._digests: dict[str, Any] = defaultdict(hashlib.sha256)
        self._counts: Counter[str] = Counter()

    def add(self, case: Case) -> None:
        content = self._encoder.content = hashlib.sha256()
        entry = self._encoder.case(case)
        self._cases.append(entry)
        content.update(json.dumps(_without_places(entry)).encode())
        family = f"{case.operation} {case.clause}"
        self._digests[family].update(content.digest())
        self._counts[family] += 1

        # They follow from the arguments, so the manifest needs no digest of them.
        for call, encoded in zip(case.calls, entry["calls"], strict=True):
            row, v = call.conditions, self._vocabulary
            if not row and isinstance(v, Vocabulary):
                row = conditions_of(v, call.operation, call.arguments)
            encoded["conditions"] = v.encode(row)

    def manifest(self) -> str:
        """One line for each operation and clause: its count of cases and a digest of them."""
        return "".join(
            f"{family:42} {count:4} {self._digests[family].hexdigest()[:32]}\n"
            for family, count in sorted(self._counts.items())
        )

    def save(self, path: Path) -> None:
        digest = hashlib.sha256(self.manifest().encode()).hexdigest()[:32]
        index = index_of(self._version, digest, self._description, self._cases)
        text = json.dumps(index, separators=(",", ":")).encode()
        pools = self._encoder.pools
        arrays = {f"bits{8 * w}": np.frombuffer(pool, f"<u{w}") for w, pool in pools.items()}
        with h5py.File(path, "w") as file:
            for name, array in {"index": np.frombuffer(text, np.uint8), **arrays}.items():
                packing: Json = {"compression": "gzip"} if name == "index" else {}
                if self._version > 1 and len(array):
                    chunk = min(len(array), CHUNK * (4 if name == "index" else 1))
                    packing = {"compression": 9, "shuffle": True, "chunks": (chunk,)}
                file.create_dataset(name, data=array, track_times=False, **packing)


def _without_places(entry: object) -> object:
    """Leaves out where patterns are stored, so that one case's digest is free of the others."""
    if isinstance(entry, list):
        return [_without_places(each) for each in entry]
    if isinstance(entry, dict):
        places: tuple[str, ...] = ("pattern", "expected", "tolerances", "by_dtype", "others")
        places += ("core_low", "core_high", "strict_low", "strict_high")
        return {key: key in places or _without_places(each) for key, each in entry.items()}
    return entry
