"""The cases of a user's exact operation: the directed ones, and a row for each pair of
conditions."""

import itertools
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from golden.case import Case
from golden.custom.cases import digest_of
from golden.custom.declaration import MistakeError
from golden.exact import rows
from golden.exact.calls import ExactBuilder
from golden.exact.cases import directed_cases

MOST_ELEMENTS = 1 << 20  # Of a result. Each is spelled out, so that a wrong element can be named.
FEWEST_QUICK = 8  # Cases of each clause, though the search for quick rows seeks only core ones.


def exact_cases(b: ExactBuilder, is_quick_only: bool) -> Iterator[Case]:
    member = rows.member_of(b)
    member.cover_pairs()
    for name, value in b.vocabulary.listed:
        if not any(row.get(name) == value for row in member.known):
            raise MistakeError(f"no call of {b.d.name} with {name}={value} is feasible")
    if not member.lines:
        raise b.first_raised or MistakeError(f"{b.d.name} has no feasible call")
    seen: dict[str, set[str]] = defaultdict(set)
    for case in itertools.chain(directed_cases(b), rows.cases(b, member.lines)):
        what = f"{'row' if case.what.startswith('row-') else case.what}-{digest_of(case.calls)}"
        is_small = all(
            o.expected.bits.size <= MOST_ELEMENTS for call in case.calls for o in call.outputs
        )
        is_quick = case.is_quick or len(seen[case.clause]) < FEWEST_QUICK
        if is_small and (is_quick or not is_quick_only) and what not in seen[case.clause]:
            seen[case.clause].add(what)
            yield replace(case, what=what, is_quick=is_quick)
