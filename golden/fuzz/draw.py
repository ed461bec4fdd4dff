"""A random call of an operation, drawn from its conditions."""

from collections.abc import Collection, Sequence

from golden.builder.recipe import Recipe
from golden.builder.shapes import draw_geometry
from golden.builder.strides import scrambled
from golden.call import Output, pending, pending_call
from golden.clauses import CLAUSES, LEVELS
from golden.conditions.geometry import Geometry
from golden.conditions.observe import conditions_of
from golden.conditions.rules import Constraints, first_that_holds
from golden.declaration import declaration_of
from golden.fuzz.alter import ALTERATIONS
from golden.fuzz.choices import MOST_CHOICES, Choices, drawn_values
from golden.fuzz.failures import Trial
from golden.operation import with_length
from golden.signature import BROADCAST, DATA, INDICES, STORED
from golden.tensor import Shape, Tensor, blank

# Where a tensor goes from the place that its conditions gave it.
MOVES = (*["stays"] * 6, "own-buffer", "repeating", "other-buffer", "other-view")


class Target:
    """The calls of one function that a run may make. They rely on no clause above `level`."""

    def __init__(
        self, form: str, level: str, features: Collection[str], dtypes: Sequence[str]
    ) -> None:
        """Without `dtypes`, x may have any."""
        self.form, self.level, self.features, self.dtypes = form, level, features, dtypes
        d = self.declaration = declaration_of(form)
        barred = [f"dtype!={','.join(dtypes)}"] if dtypes else []
        # The reference gives no bounds for a rounded sum, and takes no list as an index.
        barred += ["sum.terms=rounded"] if d.signature.gradient else []
        barred += [f"{n}=list" for n in d.signature.named(*INDICES) if n in d.signature.two_forms]
        lacking = [each for each in ("element", "block") if f"{each}-functions" not in features]
        barred += [
            f"{n}.form={each}" for n in d.signature.named("function") for each in lacking[:1]
        ]
        forbidden = d.forbidden_at(level) + d.vocabulary.rules(barred)
        self.constraints = Constraints(d.vocabulary.values, forbidden)
        self.name, self.vocabulary = d.signature.plain, d.vocabulary

    def forms(self) -> list["Target"]:
        every = self.declaration.signature.forms
        return [Target(form, self.level, self.features, self.dtypes) for form in every]

    def trial(self, choices: Choices) -> Trial | None:
        if not (recipe := _recipe(self, choices)):
            return None
        d = _Drawing(self, choices, recipe)
        d.move_operands()
        d.maybe_alter()
        call = pending_call(self.form, d.arguments, d.outputs())
        row = recipe.relations | conditions_of(self.vocabulary, self.form, call.arguments)
        return Trial(self, choices, call, row, d.clause, sorted(d.relies), bool(d.alteration))


def _geometry(target: Target, choices: Choices) -> Geometry:
    """Most are small, because the reference takes its time over a large one."""
    draw = choices.below(1000)
    most = 300 if draw < 600 else 9000 if draw < 975 else 140_000 if draw < 999 else 1_200_000
    g = draw_geometry(target.declaration.signature, target.form, most, choices.below)
    # Its lengths lie at the bounds of the classes. This reaches those between.
    from_end = choices.below(6)
    is_chosen = 0 < from_end <= min(len(g.shape), 3)
    if more := choices.below(g.shape[-from_end] if is_chosen else 1):
        g.shape = with_length(g.shape, -from_end, g.shape[-from_end] + more)
    return g


def _maybe_empty(g: Geometry, choices: Choices) -> None:
    is_empty, selects_nothing = choices.one_in(30) and g.shape, choices.one_in(30)
    axis = choices.below(len(g.shape) if is_empty else 1)
    if is_empty:
        g.shape = with_length(g.shape, axis, 0)
    if g.axis >= 0 and (selects_nothing or g.shape[g.axis] == 0):
        g.positions = g.index_length = g.repeats = 0


def _recipe(target: Target, choices: Choices) -> Recipe | None:
    v = target.declaration.vocabulary
    drawn_first = drawn_values(v, choices)
    while len(choices.made) < MOST_CHOICES:
        g = _geometry(target, choices)
        geometric, others = g.conditions(v)
        if row := target.constraints.complete(geometric, [c.name for c in others], drawn_first):
            _maybe_empty(g, choices)
            return Recipe(g, row, choices.seed(), choices.seed(), choices.one_in(2))
    return None


class _Drawing:
    def __init__(self, target: Target, choices: Choices, recipe: Recipe) -> None:
        self.target, self.choices, self.row, self.g = target, choices, recipe.row, recipe.geometry
        d = self.declaration = target.declaration
        self.signature, self.arguments = d.signature, recipe.arguments()
        self.is_in_place = target.form == d.signature.in_place
        self.clause, self.alteration = d.clause_of(self.row), ""
        self.relies = {rule.text for rule in d.relies if rule.holds(self.row)}

    @property
    def x(self) -> Tensor:
        x = self.arguments["x"]
        assert isinstance(x, Tensor)
        return x

    def _may_overlap(self) -> bool:
        self.relies |= {"tensor.overlap"} if self.target.level == "strict" else set()
        return self.target.level == "strict"

    def _moved(self, own: Tensor, other: object, is_written: bool, may_share: bool) -> Tensor:
        """Unless it is harmless, sharing memory takes a level that rules on overlap."""
        move, seed = MOVES[self.choices.below(len(MOVES))], self.choices.seed()
        buffer = own.buffer
        is_like = isinstance(other, Tensor) and other is not own and other.dtype == own.dtype
        if move.startswith("other") and is_like and (may_share or self._may_overlap()):
            assert isinstance(other, Tensor)
            if move == "other-view" and own.shape == other.shape:
                return other
            buffer = other.buffer
        may_repeat = move == "repeating" and (not is_written or self._may_overlap())
        return own if move == "stays" else scrambled(own.shape, buffer, may_repeat, seed)

    def move_operands(self) -> None:
        """Two inputs may share a buffer if their values are of one class, so the level stays."""
        for name in self.signature.named(*BROADCAST, *STORED):
            if not isinstance(own := self.arguments[name], Tensor):
                self.choices.below(1), self.choices.below(1)
                continue
            are_alike = self.row.get(f"{name}.values") == self.row["x.values"]
            may_share = not self.is_in_place and self.signature.roles[name] in DATA and are_alike
            is_written = self.is_in_place and name == "x"
            self.arguments[name] = self._moved(own, self.x, is_written, may_share)

    def maybe_alter(self) -> None:
        """Only the strict level rules on the bad arguments of a gradient, or of an empty call."""
        listed = list(self.declaration.alterations.items())
        if not listed or (draw := self.choices.below(5 * len(listed)) - 4 * len(listed)) < 0:
            return
        (name, kind), clause = listed[draw][0].split(), listed[draw][1]
        is_edge = self.target.form == self.signature.gradient or self.g.count == 0
        level = "strict" if is_edge else CLAUSES[clause].level
        if name not in self.arguments or LEVELS.index(level) > LEVELS.index(self.target.level):
            return
        if (new := ALTERATIONS[kind](self.choices, self.g, name, self.arguments[name])) is not None:
            self.relies.add(self.clause)
            self.arguments[name], self.clause, self.alteration = new, clause, kind

    def _output(self, name: str, shape: Shape, rule: str) -> Output:
        if self.is_in_place:
            return pending(name, self.x, rule)
        place = blank(self.signature.result_dtype(self.arguments, self.x.dtype), shape)
        if "destinations" in self.target.features:
            other = list(self.arguments.values())[self.choices.below(len(self.arguments))]
            place = self._moved(place, other, is_written=True, may_share=False)
        return pending(name, place, rule)

    def _rule_of_result(self) -> str:
        """Only a payload must be kept, unless a NaN that is stored may take any."""
        if loose := first_that_holds(self.declaration.loose_nans, self.row):
            return loose.text
        has_free_nan = any(
            self.row[f"{name}.values"] == "nan"
            and (name in self.g.numbers or self.signature.roles[name] == "value")
            for name in self.signature.named(*STORED)
        )
        return "bits" if "payload" in self.row.values() and not has_free_nan else "signed"

    def outputs(self) -> list[Output]:
        if self.target.form != self.signature.gradient:
            return [self._output("out", self.g.shape_of("dout"), self._rule_of_result())]
        is_exact = self.alteration == "bits" and not self.g.repeated["x"]
        return [
            self._output(f"d{name}", leaf.shape, "bits" if is_exact and name == "x" else "value")
            for name in self.signature.differentiable
            if isinstance(leaf := self.arguments[name], Tensor)
        ]
