"""Telling a loss that rounding explains from one that a cutoff, a guard or a bad branch causes.

Rounding error grows smoothly as a problem gets harder, and changes with the last digits of the
input. A fault switches on at once, and repeats. So a large loss is put down to rounding only after
a walk from its problem towards easy ones has met no cliff. docs/verdicts.md has the rule.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from math import log10, sqrt
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

import numpy as np

from ridgecheck.arrays import Array, norm, norms
from ridgecheck.bounds.coefficients import column_of_ones, normal_equations_with_ones
from ridgecheck.bounds.comparison import Comparison, Expected
from ridgecheck.bounds.grades import Grade
from ridgecheck.bounds.rounding import ORTHOGONAL_ROUNDOFFS
from ridgecheck.candidates.solver import Reply, Solver, is_huge
from ridgecheck.errors import NoVerdict
from ridgecheck.problems.problem import Problem

if TYPE_CHECKING:
    from ridgecheck.judge import Judgement

# The digits by which the error must jump.
CLIFF_DIGITS = {"float64": 3.0, "float32": 2.2}
# A walk is halved until a step changes the problem by this many decades.
FINEST_DECADES = 0.02
# On each side of a step, so many copies of the problem, since exact luck spares some.
COPIES = 6
# An error repeats if it does to within this share. One noisy result in so many is asked for twice,
# since a fault may give random numbers.
REPEATS_WITHIN = 0.1
SAMPLED = 8
# pinv and lstsq cut off at up to 2 roundoffs for each row or column; this is 8 times that.
CUTOFF_ROUNDOFFS = 16
MOST_ONE_SIDED_ROWS = 500

Look: TypeAlias = Callable[[Problem], "Judgement"]


class Walk(NamedTuple):
    """From a problem, at 0, to one that is easy in one respect, at 1."""

    decades: float
    at: Callable[[float], Problem]
    describe: Callable[[Problem], str]


def height(made: Judgement) -> float:
    """The error in decades above the stable bound, down to one roundoff. NaN is very high."""
    if not made.comparisons:
        raise NoVerdict("it raised")
    ratio = max(float(each.ratios()[Grade.STABLE].max()) for each in made.comparisons)
    return log10(min(max(ratio, 1 / ORTHOGONAL_ROUNDOFFS), 1e30))


def find_cliff(solver: Solver, made: Judgement, look: Look) -> str:
    """Where the accuracy collapses between this result and easy problems; "" if nowhere."""
    jump = CLIFF_DIGITS[made.expected.rounding.precision.name]
    with np.errstate(all="ignore"):
        if height(made) < jump - log10(ORTHOGONAL_ROUNDOFFS):
            return ""
        if _is_rounding_noise(solver, made):
            return ""
        for walk in _walks(solver, made.problem):
            with suppress(NoVerdict):
                if hard := _search(walk, look, jump, (0.0, height(made)), None):
                    return walk.describe(hard)
    return ""


def _nudged(problem: Problem, expected: Expected, copy: int) -> Problem:
    """Other units, which change every rounding but keep zeros, ties and the conditioning."""
    step = copy * sqrt(2 * expected.rounding.precision.unit) * 0.7390851
    return problem.scaled(1 + step, 1 + step * 1.6180339)


def _is_rounding_noise(solver: Solver, made: Judgement) -> bool:
    """Whether the error changes with the last digits of the input, and only with those."""
    step = 3 * ORTHOGONAL_ROUNDOFFS * made.expected.rounding.precision.unit / 7
    if _repeats(made, solver.call(made.problem.scaled(1 + step))):
        return False
    return bool(int(made.problem.digest(), 16) % SAMPLED) or _repeats(
        made, solver.call(made.problem)
    )


def _repeats(made: Judgement, again: Reply) -> bool:
    shapes = ([values.shape for values in reply.values] for reply in (again, made.reply))
    if again.failure or next(shapes) != next(shapes):
        return True
    return _same_error(made, made.expected.compare(again.values))


def _same_error(made: Judgement, others: Sequence[Comparison]) -> bool:
    worst = made.miss(Grade.STABLE).comparison
    other = others[[each is worst for each in made.comparisons].index(True)]
    error, again = (np.ravel(each.got - each.quantity.exact) for each in (worst, other))
    known = np.isfinite(error) & np.isfinite(again)
    return not norm((error - again)[known]) > REPEATS_WITHIN * norm(error[known])


def cutoff_level(made: Judgement) -> float:
    roundoffs = max(CUTOFF_ROUNDOFFS * max(made.problem.X.shape), ORTHOGONAL_ROUNDOFFS)
    return roundoffs * made.expected.rounding.precision.unit


def _beyond_cutoffs(made: Judgement) -> bool:
    """Whether an error is more than a cutoff or a deflation at the level of rounding could cause.

    Those are cliffs too, but where the Gram matrix itself has no digits left to lose.
    """
    expected, level = made.expected, cutoff_level(made)
    # The relative error that they may cause, and how near the Gram matrix is to having no digits.
    reach = singular = 0.0 if expected.solved else level * expected.condition
    beside_ones = 0.0  # an intercept's error goes with the size of the slopes, not with its own
    for truth in expected.solved:
        gram = truth.gram_size * truth.design.scale_spread**2
        reach = max(reach, level * gram * truth.primal_inverse)
        if truth.design.free_intercept:  # beside a column of ones, whole columns can be negligible
            with_ones = column_of_ones(truth) + normal_equations_with_ones(truth)
            reach = max(reach, with_ones / truth.coef_norm if truth.coef_norm else np.inf)
            beside_ones = max(beside_ones, with_ones)
        singular = max(singular, reach, level * gram / truth.lam if truth.lam else 0.0)
    miss = made.miss(Grade.STABLE)
    # No right side damps an inverse, ones and all. But a cutoff only takes directions out of it.
    is_lower = norm(miss.comparison.got) <= (1 + REPEATS_WITHIN) * norm(
        miss.comparison.quantity.exact
    )
    if made.problem.operation.is_from_an_inverse:
        shaken = level * expected.iteration_condition  # its relative change, to first order
        reach, singular = max(reach, shaken * (shaken < 1)), max(singular, shaken * is_lower)
    is_intercept = miss.comparison.quantity.name == "intercept"
    if made.problem.operation.is_from_residuals:  # which are what is left of y after cancellation
        reach *= (
            max(each.raw_response / (each.residual_norm or np.inf) for each in expected.solved) + 1
        )
    explained = max(reach * miss.size, beside_ones * is_intercept)
    return singular < 1 and not miss.error <= explained and level * _one_sided(made) < 1


def _one_sided(made: Judgement) -> float:
    """The condition number of W K + lam I, for a solver that puts the weights on one side.

    That matrix holds the light rows at full size, and is not symmetric.
    """
    problem, solved = made.problem, made.expected.solved
    if problem.sample_weight is None or len(problem.y) > MOST_ONE_SIDED_ROWS:
        return 0.0
    systems = [  # a refit has only some of the rows
        (truth.design.root_weights**2, rows @ rows.T, truth.lam)
        for truth in solved
        for rows in (truth.design.X, truth.design.X - truth.design.column_means)
    ] or [(problem.weights, problem.X, lam) for lam in made.expected.kernel_penalties]
    matrices = (w[:, None] * K + lam * np.eye(len(w)) for w, K, lam in systems if lam)
    return max(map(np.linalg.cond, matrices), default=0)


def _search(
    walk: Walk, look: Look, jump: float, hard: tuple[float, float], easy: tuple[float, float] | None
) -> Problem | None:
    """Halve every stretch of the walk over which the error falls by a jump or more."""
    easy = easy or (1.0, height(look(walk.at(1.0))))
    (start, high), (end, low) = hard, easy
    if high - low < jump:
        return None
    if (end - start) * walk.decades <= FINEST_DECADES:
        margin = FINEST_DECADES / walk.decades  # so that no copy crosses the edge
        return _confirmed(walk.at(start - margin), walk.at(end + margin), look, jump)
    middle = (start + end) / 2
    between = middle, height(look(walk.at(middle)))
    return _search(walk, look, jump, between, easy) or _search(walk, look, jump, hard, between)


def _confirmed(hard: Problem, easy: Problem, look: Look, jump: float) -> Problem | None:
    """Rounding noise may jump too, as when a pivot changes. A fault gives the same error on every
    copy, or else another on the very same input."""
    first, again = look(hard), look(hard)
    lowest, highest = min(height(first), height(again)), -np.inf
    is_erratic = not _same_error(first, again.comparisons)
    for copy in range(1, COPIES + 1):
        above, below = (look(_nudged(each, first.expected, copy)) for each in (hard, easy))
        lowest, highest = min(lowest, height(above)), max(highest, height(below))
        if lowest - highest < jump or not _beyond_cutoffs(above):
            return None
        exact, other = (each.comparisons[0].quantity.exact for each in (above, below))
        if (
            norm(exact - other) > max(norm(exact), norm(other)) / 2
        ):  # they were held to different readings
            return None
        if not (is_erratic or _same_error(first, above.comparisons)):
            return None
    return hard


def _walks(solver: Solver, problem: Problem) -> Iterator[Walk]:
    """The penalty, the two scales, the means, and the spreads of the columns."""
    if "integer" in problem.features:
        problem = problem.in_type(float)
    X, kinds = problem.X.astype(float), problem.operation.arguments
    size, response = float(np.abs(X).max()), float(np.abs(problem.y).max())

    def walk(
        factor: float, at: Callable[[float], Problem], describe: Callable[[Problem], str]
    ) -> Iterator[Walk]:
        if 0 < factor < np.inf and abs(log10(factor)) > FINEST_DECADES:
            yield Walk(abs(log10(factor)), at, describe)

    for kind in problem.operation.further:
        if (easy := kind.easiest(problem, solver.declaration.convention)) is not None:
            value, name = getattr(problem, kind.name), kind.name
            yield from walk(
                easy,
                lambda t: problem.with_numbers(**{name: value * easy**t}),  # noqa: B023
                lambda hard: f"{name} passes {np.abs(getattr(hard, name)).max():.2g}",  # noqa: B023
            )
    # Other data need another SVD at each step. The user's own are held to their digits anyway.
    if solver.declaration.digits is not None and is_huge(problem):
        return
    if size:
        yield from walk(
            size,
            lambda t: problem.scaled(design=size**-t),
            lambda hard: f"the entries of X pass {np.abs(hard.X).max():.2g} in size",
        )
    if response:
        yield from walk(
            response,
            lambda t: problem.scaled(response=response**-t),
            lambda hard: f"the entries of y pass {np.abs(hard.y).max():.2g} in size",
        )
    if not problem.operation.design.has_columns:
        return

    def moved(change: Callable[[Array], Array]) -> Problem:
        rows = [kind.name for kind in kinds if kind.is_data and kind.design_power]
        return problem.with_numbers(
            **{name: change(getattr(problem, name).astype(float)) for name in rows}
        )

    means = X.mean(axis=0)
    spreads = norms(X - means, 0) / sqrt(len(X))
    varies = spreads > 0
    if varies.any():
        excess = np.maximum(np.abs(means) / np.where(varies, spreads, np.inf), 1)
        yield from walk(
            float(excess.max()),
            lambda t: moved(lambda rows: rows - means + means * excess**-t),
            lambda hard: f"a column's mean passes {_mean_to_spread(hard):.2g} times its spread",
        )
        gaps = np.where(varies, spreads.max() / np.where(varies, spreads, 1), 1)
        yield from walk(
            float(gaps.max()),
            lambda t: moved(lambda rows: (rows - means) * gaps**t + means),
            lambda hard: (
                f"a column's spread falls to {hard.X.std(axis=0)[varies].min():.2g}, beside "
                f"{spreads.max():.2g}"
            ),
        )


def _mean_to_spread(problem: Problem) -> float:
    spreads = problem.X.std(axis=0)
    return float(np.max(np.abs(problem.X.mean(axis=0)) / np.where(spreads > 0, spreads, np.inf)))
