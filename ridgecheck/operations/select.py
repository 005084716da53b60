"""select(X, y, lams): the penalty with the least leave-one-out error, or the least GCV."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from ridgecheck.arrays import Array
from ridgecheck.bounds.answers import expected
from ridgecheck.bounds.canonical import canonical_forms
from ridgecheck.bounds.comparison import Comparison, Expected, Quantity, nearest
from ridgecheck.bounds.grades import Grade
from ridgecheck.bounds.held_out import loo_residuals, require_squarable, root_mean_square
from ridgecheck.bounds.rounding import Rounding
from ridgecheck.bounds.truth import Truth
from ridgecheck.conventions import Convention
from ridgecheck.errors import NoVerdict
from ridgecheck.laws.law import Need, Outcome, all_of, at_most
from ridgecheck.laws.trial import Trial
from ridgecheck.operations.engines import mpmath_by_target, reference_formula, single_targets
from ridgecheck.operations.gcv import GCV, counted_rows, counting_every_row
from ridgecheck.operations.loo import LOO, MISSING_LEVEL, by_leverages, loo_score
from ridgecheck.operations.operation import Effort, Operation
from ridgecheck.problems.arguments import PENALTY_GRID
from ridgecheck.problems.problem import Problem

SCORES = {"loo": "leave-one-out RMSE", "gcv": "GCV"}
# A zero in the grid is judged up to this ratio of |X| to its least singular value. Uncentred sums
# then lose at most its square.
EASY_AT_ZERO = 100


class _Scores(NamedTuple):
    values: Array  # at each penalty
    bounds: Array  # (grades, penalties)

    def of(self, chosen: int) -> tuple[float, float, Array]:
        """Its excess over the least, the largest excess, and what rounding allows."""
        best = self.values.argmin()
        # A score with no bound may come out as NaN, which an argmin then picks or trips on.
        is_bounded = self.bounds.max(axis=1) < np.inf
        allowed = np.where(is_bounded, self.bounds[:, chosen] + self.bounds[:, best], np.inf)
        return self.values[chosen] - self.values[best], np.ptp(self.values), allowed


def _scores(
    problem: Problem, convention: Convention, rounding: Rounding
) -> tuple[list[Truth], list[_Scores]]:
    """Under each reading. With weights, held-out errors may be weighted or not, and a row
    without weight may count in GCV's n or not."""
    lams = problem.lams.tolist()
    if convention.criterion == "gcv":
        runs = [
            [counting_every_row(each.recast(GCV, lam=lam), convention, rounding) for lam in lams]
            for each in counted_rows(problem)
        ]
        solved = [truth for step in runs[0] for truth in step.solved]
        pairs = [
            [(step.quantities[0].exact, step.quantities[0].bounds) for step in run] for run in runs
        ]
    else:
        steps = [loo_residuals(problem, convention, rounding, lam) for lam in lams]
        solved = [truth for step, _ in steps for truth in step]
        require_squarable(solved)
        pairs = [
            [root_mean_square(step.exact, step.bounds, weights) for _, step in steps]  # type: ignore[misc]
            for weights in (problem.weights, np.ones(len(problem.y)))
        ]
    return solved, [
        _Scores(np.array([v for v, _ in run]), np.array([b for _, b in run]).T) for run in pairs
    ]


def _scores_with_zero(
    problem: Problem, convention: Convention, rounding: Rounding
) -> tuple[list[Truth], list[_Scores]]:
    """Only where least squares is so well posed that a penalty below rounding stands for none.
    The dual has no system there, so its loose bound does not apply."""
    design = canonical_forms(problem, convention, None)[0].design
    least = design.singular_values[-1]
    has_spare_rows = (
        np.count_nonzero(problem.weights) > design.X.shape[1] + design.free_intercept + 1
    )
    if not (has_spare_rows and least * EASY_AT_ZERO > design.raw_norm):
        raise NoVerdict("a penalty of zero leaves the held-out fits ill determined")
    tiny = convention.restate(problem.but(lams=np.array([least * least * 2.0**-70]))).lams
    lams = np.where(problem.lams > 0, problem.lams, tiny)
    solved, readings = _scores(problem.but(lams=lams), convention, rounding)
    for each in readings:
        each.bounds[Grade.TEXTBOOK :, problem.lams == 0] = (
            each.bounds[Grade.DIRECT, problem.lams == 0] * EASY_AT_ZERO**2
        )
    return solved, readings


def exact(problem: Problem, convention: Convention, rounding: Rounding) -> Expected:
    """Any penalty is right whose score is within rounding of the least. For many targets there
    may be one for them all, or one for each."""
    lams, scores_of = problem.lams, _scores if problem.lams.all() else _scores_with_zero
    solved, pooled = scores_of(problem, convention, rounding)

    @cache
    def apart() -> list[list[_Scores]]:
        return [scores_of(one, convention, rounding)[1] for one in single_targets(problem)]

    def least(targets: list[list[_Scores]], shape: tuple[int, ...]) -> Quantity:
        best = np.reshape([lams[readings[0].values.argmin()] for readings in targets], shape)
        widest = np.transpose([readings[0].bounds.max(axis=1) for readings in targets])
        widest = np.where(lams.all(), widest, np.inf)  # a selector may refuse a zero, aloud
        return Quantity("lam", best, widest, chosen_by=SCORES[convention.criterion])

    def judge(values: Sequence[Array]) -> list[Comparison]:
        is_for_each = problem.y.ndim == 2 and values[0].size > 1
        targets = apart() if is_for_each else [pooled]
        quantity = least(targets, problem.y.shape[1:] if is_for_each else ())
        got = quantity.compare(values[0]).got
        chosen = np.abs(lams - got.reshape(-1, 1)).argmin(axis=1)
        on_grid = np.abs(got.ravel() - lams[chosen]) <= rounding.orthogonal * lams[chosen]
        options = []
        for scores in zip(*targets, strict=True):
            parts = (each.of(at) for each, at in zip(scores, chosen, strict=True))
            excess, sizes, allowed = map(np.array, zip(*parts, strict=True))
            options.append(
                [Comparison(quantity, got, np.where(on_grid, excess, np.inf), sizes, allowed.T)]
            )
        return nearest(*options)

    return expected(solved, least([pooled], ()), judge=judge)


def in_mpmath(problem: Problem, convention: Convention) -> Iterator[list[Any]]:
    def scores(lam: float) -> Array:
        if convention.criterion == "gcv":
            return np.ravel(mpmath_by_target("gcv", problem.recast(GCV, lam=lam), convention)[0])
        errors = mpmath_by_target("loo", problem.recast(LOO, lam=lam), convention)[0]
        return np.ravel(problem.weights @ (errors / (np.abs(problem.y).max() or 1)) ** 2)

    table = np.array([scores(lam) for lam in problem.lams.tolist()])
    yield [problem.lams[table.sum(axis=1).argmin()]]
    yield [problem.lams[table.argmin(axis=0)]]


def _by_slip(
    slack: Callable[..., Array], problem: Problem, convention: Convention, right: Expected
) -> Array:
    """The choice by residuals that are divided by the wrong thing."""
    steps = (problem.recast(LOO, lam=lam) for lam in problem.lams.tolist())
    errors = (by_leverages(slack, step, convention, right) for step in steps)
    return np.asarray(problem.lams[np.argmin([np.sum(each**2) for each in errors])])


def _by_the_largest_error(problem: Problem, convention: Convention, right: Expected) -> Array:
    (scores, *_) = _scores(problem, convention, right.rounding)[1]
    return np.asarray(problem.lams[scores.values.argmax()])


SELECT = Operation(
    name="select",
    in_words="its choice of penalty",
    known_as=rf"{LOO.known_as}|{GCV.known_as}|^select$",
    further=(PENALTY_GRID,),
    results=("lam",),
    effort=Effort(450, 8, large=((307, 7), (31, 263)), huge=((601, 7), (271, 131))),
    exact=exact,
    in_mpmath=in_mpmath,
    reference=reference_formula("select_by_loo"),
    least_rows=2,
    has_one_answer=False,
    refits=True,
    slips={
        "It chooses by the training error, which always favours the least penalty. Use held-out "
        "errors.": partial(_by_slip, lambda slack, _: np.ones(len(slack))),
        "It chooses by a GCV that leaves out the intercept. Add 1 to its df.": partial(
            _by_slip, lambda slack, level: np.full(len(slack), np.mean(slack + level))
        ),
        "It chooses the largest error. Take the least.": _by_the_largest_error,
        MISSING_LEVEL: partial(_by_slip, np.add),
    },
)


BY_LEAVE_ONE_OUT = Need(
    lambda declaration, _: declaration.convention.criterion == "loo", "needs the criterion loo"
)


@SELECT.law(BY_LEAVE_ONE_OUT, uses=[LOO])
def least_loo_error(trial: Trial) -> Outcome:
    """No penalty on the grid has a smaller leave-one-out error than the one chosen."""
    trial.problem = problem = trial.problem.but(sample_weight=None)
    choice = trial.ask()
    chosen, error = loo_score(trial, float(choice.value), problem.weights)
    scores = [loo_score(trial, lam, problem.weights) for lam in problem.lams.tolist()]
    return all_of(*(at_most(chosen, score, 2 * (error + slack)) for score, slack in scores))
