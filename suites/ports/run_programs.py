"""Runs the programs in the JSON of a check, under the interpreter of its framework.

usage: run_programs.py FILE.json [MOST], from the build tree

Each reproduction must fail as its case did. For each function, the program of a case that passed
must pass. MOST limits the number of either kind, the lowest levels first.
"""

import itertools
import json
import subprocess
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
from programs import is_short, run, shows_failure

LEVELS = ["core", "rfc", "strict"]


def is_sure_to_fail(case):
    """Whether a wild access crashes is a matter of luck."""
    kind = case.get("expectation", {}).get("kind")
    return kind != "flaky" and "cause" in case


def passing_programs(check):
    """One for each function, from the middle of its cases."""
    passed = {}
    for case in check["cases"]:
        if case["verdict"] == "pass" and case["level"] == "core":
            passed.setdefault(case["op"], []).append(case["id"])
    for ids in passed.values():
        for id in ids[len(ids) // 2 :] + ids[: len(ids) // 2]:
            command = ["./opconform", "show", id, check["port"]]
            shown = subprocess.run(command, capture_output=True, text=True, check=False)
            if shown.returncode == 0:
                yield shown.stdout
                break
            if "is long" not in shown.stderr and "too many" not in shown.stderr:
                sys.exit(shown.stderr)


def behaves(program, case):
    """It fails as the case did, or without one it passes."""
    ending = run(program)
    as_claimed = shows_failure(case, ending) if case else ending.status == 0
    if as_claimed and "NameError" not in ending.printed:  # That would be taken for a refusal.
        return True
    print(f"{program}\nThat ended with {ending.status}:\n{ending.printed[-1500:]}\n")
    return False


def main(path, most=None):
    check, most = json.loads(Path(path).read_text()), most and int(most)
    cases = sorted(check["cases"], key=lambda case: LEVELS.index(case["level"]))
    failing = [case for case in cases if "reproduction" in case and is_sure_to_fail(case)][:most]
    passing = list(itertools.islice(passing_programs(check), most))
    wrong = sum(not behaves(case["reproduction"], case) for case in failing)
    wrong += sum(not behaves(program, None) for program in passing)
    print(f"{check['port']}: {len(failing)} must fail, {len(passing)} must pass, {wrong} did not")
    programs = [case["reproduction"] for case in cases if "reproduction" in case]
    print(f"{sum(map(is_short, programs))} of {len(programs)} have at most 15 lines and 16 numbers")
    sys.exit(1 if wrong or not passing else 0)


if __name__ == "__main__":
    main(*sys.argv[1:])
