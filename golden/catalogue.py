"""Lists the editions and their cases, so that the command reads only those that a run needs."""

import fnmatch
import hashlib
import json
import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import h5py

from golden import builtin
from golden.clauses import CLAUSES, LEVELS
from golden.declaration import declarations
from golden.encoding import Json

QUICK_PER_CLAUSE = 3  # For each operation, beside the rows that cover the pairs of conditions.
QUICK_ELEMENTS = 5000
QUICK_SINCE_3 = "astype/*/to-*"  # Each pair of dtypes has its own kernel, and these sweep them.


@dataclass(frozen=True)
class Entry:
    case: Json  # Without its calls.
    corrected: Json | None
    demands: tuple[bool, bool, int, int]  # The quick set takes the cases that ask least of a port.
    file: int
    start: int  # Of its text, in the file's index.
    length: int


def _entries(text: str, file: int) -> Iterator[Entry]:
    start = text.index('"cases":[') + len('"cases":[')
    while text[start - 1] != "]":
        case, end = json.JSONDecoder().raw_decode(text, start)
        head = {key: value for key, value in case.items() if key != "calls"}
        yield Entry(head, _corrected(case), _demands(case), file, start, end - start)
        start = end + 1


def _arguments(case: Json) -> Iterator[Json]:
    return (argument for call in case["calls"] for argument in call["arguments"])


def _corrected(case: Json) -> Json | None:
    """Edition 2's level for a case of edition 1, where that differs."""
    has_bool = any((each["name"], each["kind"]) == ("y", "bool") for each in _arguments(case))
    if not has_bool or not case["op"].startswith("copysign") or "copysign.bool" in case["relies"]:
        return None
    level = max(case["level"], CLAUSES["copysign.bool"].level, key=LEVELS.index)
    return {"level": level, "relies": sorted([*case["relies"], "copysign.bool"])}


def _demands(case: Json) -> tuple[bool, bool, int, int]:
    buffers = [buffer for call in case["calls"] for buffer in call["buffers"]]
    shapes = [each.get("shape", ()) for each in _arguments(case)]
    size = max(
        [each["length"] for each in buffers] + [math.prod(each) for each in shapes], default=0
    )
    level = LEVELS.index((_corrected(case) or case)["level"])
    return size > QUICK_ELEMENTS, "/bfloat16/" in case["id"], len(case["needs"]), level


def _quick_ids(entries: list[Entry], edition: int) -> set[str]:
    families = defaultdict(list)
    for entry in entries:
        families[entry.case["op"], entry.case["clause"]].append((entry.demands, entry.case["id"]))
    chosen = {entry.case["id"] for entry in entries if entry.case.get("quick")}
    if edition > 2:
        chosen.update(fnmatch.filter((each.case["id"] for each in entries), QUICK_SINCE_3))
        new = (each for each in families.values() if not any(name in chosen for _, name in each))
        return chosen | {min(each)[1] for each in new}
    for family in families.values():
        least = min(family)[0]
        plainest = [name for asked, name in family if asked == least]
        chosen.update(plainest[:: -(-len(plainest) // QUICK_PER_CLAUSE)])
    return chosen


def _line(entry: Entry, quick_since: int | str) -> str:
    case = entry.case
    fields = [case["id"], case["clause"], case["level"], ",".join(case["relies"])]
    fields += [",".join(case["needs"]), quick_since, entry.file, entry.start, entry.length]
    return "\t".join(map(str, fields)) + "\n"


def _digest_line(name: str, items: list[str]) -> str:
    digest = hashlib.sha256("\n".join(sorted(items)).encode()).hexdigest()
    return f"{name:42} {len(items):4} {digest[:32]}\n"


def write(directory: Path, files: list[list[Path]]) -> tuple[list[str], set[tuple[str, str]]]:
    """`files` has each edition's own. Returns each manifest's lines for what is decided here, and
    the clauses and dtypes that have a case."""
    entries: list[Entry] = []
    editions: list[Json] = []
    clauses: Json = {}
    endings = []
    quick: dict[str, int] = {}  # For each such case, the first edition in which it is.
    numbers = {path: i for i, path in enumerate(path for own in files for path in own)}
    for edition, own in enumerate(files, 1):
        corrected = {each.case["id"]: each.corrected for each in entries if each.corrected}
        digests = {}
        for path in own:
            with h5py.File(path) as file:
                text = file["index"][:].tobytes().decode("ascii")
            head = json.loads(text[: text.index('"cases":[')] + '"cases":[]}')
            digests[path.name] = head["digest"]
            clauses |= dict.fromkeys(head["clauses"])
            entries += _entries(text, numbers[path])
        editions.append(
            {
                "files": digests,
                "cases": len(entries),
                "clauses": {name: CLAUSES[name].as_in(edition) for name in clauses},
                "corrected": corrected,
            }
        )
        quick = dict.fromkeys(_quick_ids(entries, edition) if edition > 1 else (), edition) | quick
        ending = _digest_line("corrected levels", [json.dumps(each) for each in corrected.items()])
        endings.append(ending + _digest_line("quick", list(quick)) if edition > 1 else "")
    for name, count in Counter(entry.case["id"] for entry in entries).most_common(1):
        if count > 1:
            raise ValueError(f"two cases have the id {name}")
    lines = (_line(entry, quick.get(entry.case["id"], "")) for entry in entries)
    (directory / "catalogue.txt").write_text("".join(lines))
    about: Json = {"format": "opconform editions", "version": 1, "editions": editions}
    (directory / "editions.json").write_text(json.dumps(about, indent=1) + "\n")
    return endings, {(each.case["clause"], each.case["id"].split("/")[2]) for each in entries}


def declared(edition: int) -> str:
    """What the command must know even when it reads no case of the golden set."""
    about: Json = {"format": "opconform declarations", "version": 1}
    about["operations"] = {each.signature.plain: each.description() for each in declarations()}
    about["operations"] |= {name: b.description() for name, b in builtin.builders().items()}
    about["general_clauses"] = {
        name: clause.as_in(edition) for name, clause in CLAUSES.items() if clause.dtypes == ()
    }
    return json.dumps(about, indent=1) + "\n"
