"""Saying when a solver fails, in the user's terms, and confirming it by trials on both sides.

A failing problem is imitated by a sketch. Each setting that the failure does not need is taken
back, and each that it needs is moved until the solver passes.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, combinations
from math import inf, log10, sqrt
from typing import NamedTuple, TypeAlias

import numpy as np

from ridgecheck.arrays import norm
from ridgecheck.conventions import Convention
from ridgecheck.errors import NoVerdict
from ridgecheck.explain.shape_rules import Shape, shape_rule
from ridgecheck.problems.dials import DIALS, least_penalty
from ridgecheck.problems.problem import Problem
from ridgecheck.problems.regions import Rule
from ridgecheck.problems.sketches import (
    ENTRIES,
    LAYOUTS,
    USUAL,
    ZERO_IN_THE_GRID,
    Sketch,
    imitation,
)
from ridgecheck.problems.structures import OF_OTHER_ARGUMENTS, STRUCTURES
from ridgecheck.search.sizes import Sizes, cost

# Whether a problem shows the fault; None if the result says nothing either way.
Test: TypeAlias = Callable[[Problem], bool | None]
ALWAYS = "on ordinary problems, of every shape that was tried"
UNKNOWN = "on some problems; trials confirmed no simple rule"
# Of a finding's failures, so many are compared with each condition, and this share must meet it.
MOST_COMPARED, MOSTLY = 300, 0.75
SIDES = ("rows", "columns")
SHAPES = (
    *((12, 4), (4, 12), (7, 7), (8, 7), (7, 8), (9, 6), (6, 9), (12, 1), (12, 2), (3, 3)),
    *((1, 5), (2, 5), (3, 5), (2, 2), (41, 3), (3, 41), (21, 17), (17, 21)),
)
WITH = {
    "sample_weight": "with sample weights",
    "multi_target": "with a 2-D y",
    "per_target_lam": "with a penalty for each target",
    "per_feature_lam": "with a penalty for each column",
    "sparse": "when X is sparse",
    "float32": "with float32 input",
    "integer": "with integer input",
    "zero_lam": "when lam is 0",
    "Fortran order": "when X is in Fortran order",
    "a strided view": "when the input is a strided view",
    **dict.fromkeys(
        ("an int penalty", "a NumPy integer penalty"), "when the penalty is an integer type"
    ),
    ZERO_IN_THE_GRID: "when the grid holds a zero",
}
# A problem this far on the passing side of a threshold still counts as of the same kind.
MARGIN = 30
# Shapes beyond this cost are tried only where the rule depends on them.
CHEAP = 30


class Condition(NamedTuple):
    words: str
    holds: Callable[[Problem], bool]
    rule: Rule = {}  # noqa: RUF012 (for a baseline; never changed)


@dataclass
class When:
    conditions: Sequence[Condition] = ()
    is_confirmed: bool = False  # with no conditions, it then fails on every ordinary problem
    failing: list[Problem] = field(default_factory=list)
    passing: list[Problem] = field(default_factory=list)

    def covers(self, problem: Problem) -> bool:
        with np.errstate(all="ignore"):
            return all(each.holds(problem) for each in self.conditions)

    def against(self, failures: Sequence[Problem]) -> tuple[str, Rule]:
        """In words, and for a baseline. Trials near one witness can show a condition that other
        failures do without, so it is stated only if those bear it out."""
        sample = failures[:: len(failures) // MOST_COMPARED + 1]

        def share(conditions: Sequence[Condition]) -> float:
            return sum(map(When(conditions).covers, sample)) / len(sample) if sample else 1.0

        kept = [each for each in self.conditions if each.words and share([each]) >= MOSTLY]
        if not kept:
            return ALWAYS if self.is_confirmed and not self.conditions else UNKNOWN, {}
        words = " and ".join(dict.fromkeys(each.words for each in kept))
        if share(kept) < 1:
            return f"mostly {words}", {}
        if len(kept) < sum(bool(each.words) for each in self.conditions):
            return f"in some cases {words}", {}
        return f"only {words}", {name: pair for each in kept for name, pair in each.rule.items()}


class Locator:
    def __init__(self, test: Test, convention: Convention, copies: int) -> None:
        """A sketch fails if any of so many copies with other numbers does."""
        self._test, self._convention, self._copies = test, convention, copies
        self._tried: dict[Sketch, bool | None] = {}
        self.failing: list[Problem] = []
        self.passing: list[Problem] = []

    def locate(self, witnesses: Sequence[Problem], aimed: Sketch | None) -> When:
        imitations = chain(*map(_imitations, witnesses))
        sketches = chain([next(imitations), next(imitations)], filter(None, [aimed]), imitations)
        if not (sketch := next(filter(self._fails, sketches), None)):
            return self.unknown(witnesses[0])
        for name in sorted(sketch.settings, key=lambda name: (name in SIDES, name in DIALS)):
            sketch = other if self._fails(other := sketch.but({name: None})) else sketch
        has_parts = any(kind.parts for kind in sketch.operation.further)
        if has_parts and sketch.settings.keys().isdisjoint(OF_OTHER_ARGUMENTS):
            needs_several = self._fails(sketch.but({"length": 1})) is False
            sketch = sketch.but({"length": sketch.value("length")}) if needs_several else sketch
        conditions = [each for name in sketch.settings for each in self._condition(sketch, name)]
        for name in sorted(sketch.settings.keys() & DIALS):  # so that no shape is near their edges
            value = sketch.settings[name]
            deeper = sketch.but({name: value * MARGIN ** (1 if value > DIALS[name].usual else -1)})
            sketch = deeper if cost(sketch) < CHEAP and self._fails(deeper) else sketch
        conditions = self._of_the_shape(sketch, is_all=not conditions) + conditions
        is_confirmed = bool(conditions) or not sketch.settings.keys() - SIDES
        return When(conditions, is_confirmed, self.failing, self.passing)

    def unknown(self, witness: Problem) -> When:
        """Shrinking has tried to do without each capability of its witness."""
        return When(list(map(_with, _capabilities(witness))), False, self.failing, self.passing)

    def _fails(self, sketch: Sketch) -> bool | None:
        if sketch not in self._tried:
            self._tried[sketch] = None
            is_fair = sketch.suits(sketch.features) and Sizes.of(
                sketch.operation, "thorough"
            ).admit(sketch)
            for seed in range((self._copies if cost(sketch) < 2 else 1) * is_fair):
                try:
                    problem = replace(sketch, seed=seed).problem(self._convention)
                except NoVerdict:
                    continue
                if (failed := self._test(problem)) is not None:
                    self._tried[sketch] = failed
                    (self.failing if failed else self.passing).append(problem)
                if failed:
                    break
        return self._tried[sketch]

    def _condition(self, sketch: Sketch, name: str) -> Iterator[Condition]:
        """Nothing, unless the solver is seen to be right without the setting."""
        value = sketch.settings[name]
        if name not in WITH and self._fails(sketch.but({name: None})) is None:
            return
        if name in STRUCTURES:
            yield Condition(f"when {STRUCTURES[name].words}", STRUCTURES[name].is_in)
        elif name in ENTRIES:
            yield Condition(
                f"when {name} is {value:g}",
                lambda each: value in np.ravel(getattr(each, ENTRIES[name])),
            )
        elif name in WITH:
            yield _with(name)
        elif name in ("targets", "length"):
            yield self._count(sketch, name)
        elif name == "share":
            lam = least_penalty(sketch.problem(self._convention))
            yield from self._magnitude(sketch.but({"share": None, "lam": lam}), "lam")
        elif name == "scale" and "lam" not in sketch.settings and self._is_about_lam(sketch):
            lam = least_penalty(sketch.problem(self._convention))
            yield from self._magnitude(sketch.but({"lam": lam}), "lam")
        elif name in DIALS:
            yield from self._magnitude(sketch, name)

    def _is_about_lam(self, sketch: Sketch) -> bool:
        """Other units carry the penalty with them, and that may be what matters."""
        return bool(sketch.operation.penalty) and self._fails(sketch.but({"lam": 1.0})) is False

    def _count(self, sketch: Sketch, name: str) -> Condition:
        kinds = [kind for kind in sketch.operation.further if kind.parts]
        noun = "targets" if name == "targets" else kinds[0].parts

        def count(problem: Problem) -> int:
            return problem.y[0].size if name == "targets" else len(getattr(problem, kinds[0].name))

        def fails(value: int) -> bool | None:
            return self._fails(sketch.but({name: value}))

        own = int(sketch.settings[name])
        low = _edge(fails, own, 0)
        if own < USUAL[name] or not fails(own + 1):
            high = _edge(fails, own, max(int(USUAL[name]), own + 1))
            words = f"with {f'{low:,} to' if low < high else 'exactly'} {high:,} {noun}"
            return Condition(words, lambda each: low <= count(each) <= high)
        return Condition(f"from {low:,} {noun}", lambda each: count(each) >= low)

    def _magnitude(self, sketch: Sketch, name: str) -> Iterator[Condition]:
        dial, value = DIALS[name], sketch.settings[name]
        usual = dial.usual
        if name == "lam" and "scale" not in sketch.settings:
            usual = least_penalty(sketch.but({name: None}).problem(self._convention))
        words, read = (
            dial.read_below if dial.read_below and value < usual else (dial.words, dial.read)
        )
        words = words.format(penalty=sketch.operation.further[0].label.removesuffix("s"))

        def at(setting: float) -> Sketch:
            return sketch.but({name: setting})

        if name == "lam" and self._is_relative(sketch):
            words, read = f"{words} over the sum of squares of X", _relative_penalty
        elif not (self._fails(at(value * 1.001)) or self._fails(at(value / 1.001))):
            yield Condition(
                f"when {words} is exactly {value:.6g}", lambda each: read(each) == value
            )
            return
        if self._fails(at(usual)):
            return

        def threshold(failing: float, passing: float) -> float:
            while abs(log10(failing / passing)) > (
                0.002 if cost(sketch) < 2 else 0.02 if cost(sketch) < CHEAP else 0.3
            ):
                middle = sqrt(failing) * sqrt(passing)
                failing, passing = (
                    (middle, passing) if self._fails(at(middle)) else (failing, middle)
                )
            return _roundest(
                *(read(at(each).problem(self._convention)) for each in (failing, passing))
            )

        low, high = (
            (threshold(value, usual), inf) if value > usual else (0.0, threshold(value, usual))
        )
        further = value * MARGIN ** (1 if value > usual else -1)
        if name == "lam" and self._fails(at(further)) is False:
            low, high = (
                (low, threshold(value, further))
                if value > usual
                else (threshold(value, further), high)
            )
        limits = (
            f"between {low:g} and {high:g}"
            if low and high < inf
            else f"above {low:g}"
            if low
            else f"below {high:g}"
        )
        yield Condition(
            f"when {words} is {limits}", lambda each: low / MARGIN <= read(each) <= high * MARGIN
        )

    def _is_relative(self, sketch: Sketch) -> bool:
        """Whether the failure stays when X and the penalty change their units together."""
        if (
            "scale" in sketch.settings
            or self._convention.standardize
            or self._convention.penalty != "sum"
        ):
            return False
        power = sketch.operation.design.gram_power
        return bool(sketch.operation.penalty) and all(
            self._fails(sketch.but({"scale": scale, "lam": sketch.settings["lam"] * scale**power}))
            for scale in (1e9, 1e-9)
        )

    def _of_the_shape(self, sketch: Sketch, is_all: bool) -> list[Condition]:
        trials: dict[Shape, bool] = {}
        has_columns = sketch.operation.design.has_columns

        def fails(n: int, p: int, limit: float = inf) -> bool | None:
            other = sketch.but({"rows": n, "columns": p})
            failed = self._fails(other) if min(n, p) > 0 and cost(other) <= limit else None
            # With the fewest rows, an intercept fits them all and the slopes are 0.
            is_idle = n == sketch.operation.least_rows and self._convention.centres
            is_idle |= n < sketch.settings.get("length", 0)  # too few rows for so many batches
            trials.update(
                {} if failed is None or (is_idle and not failed) else {other.shape: failed}
            )
            return failed

        (n, p), cheap = sketch.shape, max(CHEAP, 3 * cost(sketch))
        fails(n, p)
        # Beside another condition, a shape may hide the fault without being its cause.
        for shape in SHAPES if is_all else SHAPES[: 2 + 3 * bool(sketch.settings.keys() & SIDES)]:
            fails(*shape)
        far = trials.keys() - {(n, p)}
        if sketch.settings.keys() & SIDES or not all(trials.values()):
            n = _edge(lambda rows: fails(rows, p), n, 0)
            p = _edge(lambda columns: fails(n, columns), p, 0) if has_columns else p
            if not fails(3 * n + 1, p, cheap) and cost(sketch) < CHEAP:
                _edge(lambda rows: fails(rows, p), n, 3 * n + 1)
            if has_columns and not fails(n, 3 * p + 1, cheap) and cost(sketch) < CHEAP:
                _edge(lambda columns: fails(n, columns), p, 3 * p + 1)
            steps = [(n + 1, p), (n, p + 1), (n + 1, p + 1), (n - 1, p - 1), (p, n)]
            doubles = [(2 * n, p), (n, 2 * p), (2 * n, 2 * p), (n // 2 + 1, 2 * p)]
            trades = [(n - 1, 2 * p + 1), (2 * n + 1, p - 1), (2 * n, p // 2 + 1)]
            for shape in (*steps, *doubles, *trades):
                fails(*shape, cheap)
        # Another fault may be failing the shapes that are far from this one.
        near = {shape: failed for shape, failed in trials.items() if not failed or shape not in far}
        if (rule := shape_rule(trials)) is None and (rule := shape_rule(near)) is None:
            return [Condition("", lambda _: True)]  # some shapes pass, but by no simple rule
        return [Condition(limit.words, limit.covers, limit.rule) for limit in rule]


def _edge(fails: Callable[[int], bool | None], failing: int, passing: int) -> int:
    """The last count that fails, going from one towards the other. It is usually near the first."""
    step = 1
    while abs(passing - failing) > 1:
        trial = failing + min(step, abs(passing - failing) // 2) * (1 if passing > failing else -1)
        failing, passing, step = (
            (trial, passing, step * 16) if fails(trial) else (failing, trial, step)
        )
    return failing


def _roundest(first: float, second: float) -> float:
    """A number with few digits that lies between two others, or near them."""
    low, high = min(first, second), max(first, second)
    if not 0 < low <= high < inf:
        return first
    plainest = float(f"{high:.0e}")
    return (
        plainest
        if low / 1.01 <= plainest <= high * 1.01
        else float(f"{sqrt(low) * sqrt(high):.1e}")
    )


def _relative_penalty(problem: Problem) -> float:
    size = np.float64(norm(problem.X.astype(float))) ** problem.operation.design.gram_power
    return float(least_penalty(problem) / size)


def _with(name: str) -> Condition:
    return Condition(WITH[name], lambda each: WITH[name] in map(WITH.get, _capabilities(each)))


def _capabilities(problem: Problem) -> dict[str, float]:
    layouts = [
        name for name, layout in LAYOUTS.items() if layout == problem.layout.replace("csc", "csr")
    ]
    zero = [ZERO_IN_THE_GRID] * (problem.operation.is_choice and not problem.lams.all())
    return dict.fromkeys([*sorted(problem.features - {"layout"}), *layouts, *zero], 1.0)


def _imitations(problem: Problem) -> Iterator[Sketch]:
    """From the plainest."""
    plain = Sketch(problem.operation).but(_capabilities(problem))
    counts: dict[str, float] = dict(zip(SIDES, problem.X.shape, strict=True))
    counts |= {"targets": problem.y.shape[1]} if problem.y.ndim == 2 else {}
    for kind in problem.operation.further:
        counts |= {"length": len(getattr(problem, kind.name))} if kind.parts else {}
    bases = [plain, plain.but(counts)]
    yield plain
    yield from (
        plain.but({name: 1}) for name in OF_OTHER_ARGUMENTS if STRUCTURES[name].is_in(problem)
    )
    yield bases[1]
    bases += [plain.but({"rows": 4, "columns": 12})] * (problem.X.shape[1] > len(problem.y))
    own = imitation(problem)
    with np.errstate(all="ignore"):
        size = np.abs(problem.X).max() or 1.0
        at_unit_scale = imitation(problem.in_type(float).scaled(design=1 / size))
    singles = [{name: value} for name, value in own.items()]
    singles += [{"lam": at_unit_scale["lam"]}] if "lam" in at_unit_scale else []
    if "lam" in own and problem.operation.penalty:  # X in the units that suit this penalty
        scale = own["lam"] ** (1 / problem.operation.design.gram_power)
        singles.insert(0, {"scale": scale})
    magnitudes = [{k: v for k, v in each.items() if k in DIALS} for each in (own, at_unit_scale)]
    pairs = [first | second for first, second in combinations(singles, 2) if "lam" in second]
    for change in (*singles, *magnitudes, own, *pairs):
        yield from (base.but(change) for base in bases)
