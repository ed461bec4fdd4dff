"""The options that only an exact operation has."""

from collections.abc import Collection, Mapping
from typing import Any

from golden.clauses import CLAUSES, Clause
from golden.custom.options import among, called, dtypes_in, keyed, listed, require
from golden.dtypes import CASTABLE, WIDE_UNSIGNED, Dtype

OPTIONS = ("forms", "lines", "prepare", "unspecified")
RULES = ("computed", "signed", "value", "reordered", "positions")
FORMS = ("tensor", "number", "none")
CLAUSE = "result.exact"
CLAUSES[CLAUSE] = Clause(
    "core",
    None,
    "A call succeeds, changes only its outputs, and gives the model's result, rounded once.",
)


class Exactness:
    """opconform.operation() has the options."""

    def __init__(
        self, options: Mapping[str, Any], tensors: Collection[str], results: list[str]
    ) -> None:
        given = "computed" if options["exact"] is True else options["exact"]
        rules = [given] * len(results) if isinstance(given, str) else list(given)
        among(rules, RULES, "exact")
        require(len(rules) == len(results), f"exact needs a rule for each of: {', '.join(results)}")
        require(rules[:1] != ["positions"], "positions must follow the values that they hold")
        require(not options["in_place"], "an exact operation cannot work in place")
        self.rules = dict(zip(results, rules, strict=True))
        self.only_moves = rules == ["signed"]

        forms = keyed(options["forms"], list(tensors)[1:], "forms")
        self.forms = {name: listed(each, f"the forms of {name}") for name, each in forms.items()}
        among([form for each in self.forms.values() for form in each], FORMS, "forms")
        self.lines = listed(options["lines"], "lines") if options["lines"] else []
        among(self.lines, tensors, "lines")
        self.prepare = options["prepare"]
        self.unspecified = options["unspecified"] or (lambda: False)
        self._dtypes = {n: t for n, t in (options["dtype_of"] or {}).items() if n in results}

    def dtypes_of(self, result: str, dtype: Dtype) -> list[Dtype]:
        """Those that the declaration allows it, if it names any."""
        given = self._dtypes.get(result)
        given = called(given, {"dtype": dtype}) if callable(given) else given
        known = (*CASTABLE, *WIDE_UNSIGNED)
        return dtypes_in(given, f"the dtype of {result}", known) if given else []
