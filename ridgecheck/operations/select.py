"""select(X, y, lams): the penalty with the least leave-one-out error."""

from collections.abc import Iterator, Sequence

import numpy as np

from ridgecheck.arrays import Array, norm
from ridgecheck.bounds.answers import (
    expected,
)
from ridgecheck.bounds.comparison import Comparison, Expected, Quantity, nearest
from ridgecheck.bounds.held_out import (
    loo_residuals,
    require_squarable,
    root_mean_square,
)
from ridgecheck.bounds.rounding import Rounding
from ridgecheck.conventions import Convention
from ridgecheck.laws.law import (
    Outcome,
    all_of,
    at_most,
)
from ridgecheck.laws.trial import Trial
from ridgecheck.operations.engines import (
    mpmath_by_target,
    reference_formula,
)
from ridgecheck.operations.loo import LOO, loo_score
from ridgecheck.operations.operation import Effort, Operation
from ridgecheck.problems.arguments import (
    PENALTY_GRID,
)
from ridgecheck.problems.problem import Problem


def exact(problem: Problem, convention: Convention, rounding: Rounding) -> Expected:
    """Any penalty is right whose score is within rounding of the least. With weights, the
    held-out errors may be weighted or not."""
    lams = problem.lams
    steps = [loo_residuals(problem, convention, rounding, lam) for lam in lams.tolist()]
    solved = [truth for step, _ in steps for truth in step]
    require_squarable(solved)

    def scores(weights: Array) -> tuple[Array, Array]:
        pairs = [root_mean_square(step.exact, step.bounds, weights) for _, step in steps]
        return np.array([score for score, _ in pairs]), np.array([bound for _, bound in pairs]).T

    readings = [scores(problem.weights), scores(np.ones(len(problem.y)))]
    best_lam, widest = np.array(lams[readings[0][0].argmin()]), readings[0][1].max(axis=1)
    least = Quantity("lam", best_lam, widest, chosen_by="leave-one-out RMSE")

    def judge(values: Sequence[Array]) -> list[Comparison]:
        got = least.compare(values[0]).got
        chosen = int(np.abs(lams - got).argmin())
        on_grid = abs(got - lams[chosen]) <= rounding.orthogonal * lams[chosen]
        options = []
        for score, bounds in readings:
            best = score.argmin()
            excess = score[chosen] - score[best] if on_grid else np.inf
            # A score with no bound may come out as NaN, which an argmin then picks or trips on.
            allowed = np.where(
                bounds.max(axis=1) < np.inf, bounds[:, chosen] + bounds[:, best], np.inf
            )
            parts = np.array([excess]), np.array([score.max() - score[best]]), allowed[:, None]
            options.append([Comparison(least, got, *parts)])
        return nearest(*options)

    return expected(solved, least, judge=judge)


def in_mpmath(problem: Problem, convention: Convention) -> Iterator[list[float]]:
    steps = (problem.recast(LOO, lam=lam) for lam in problem.lams.tolist())
    errors = (mpmath_by_target("loo", step, convention)[0] for step in steps)
    yield [problem.lams[np.argmin([norm(each.T * np.sqrt(problem.weights)) for each in errors])]]


SELECT = Operation(
    name="select",
    known_as=rf"{LOO.known_as}|^select$",
    further=(PENALTY_GRID,),
    results=("lam",),
    effort=Effort(450, 8, large=((307, 7), (31, 263)), huge=((601, 7), (271, 131))),
    exact=exact,
    in_mpmath=in_mpmath,
    reference=reference_formula("select_by_loo"),
    least_rows=2,
    has_one_answer=False,
    refits=True,
)


@SELECT.law(uses=[LOO])
def least_loo_error(trial: Trial) -> Outcome:
    """No penalty on the grid has a smaller leave-one-out error than the one chosen."""
    trial.problem = problem = trial.problem.but(sample_weight=None)
    choice = trial.ask()
    chosen, error = loo_score(trial, float(choice.value), problem.weights)
    scores = [loo_score(trial, lam, problem.weights) for lam in problem.lams.tolist()]
    return all_of(*(at_most(chosen, score, 2 * (error + slack)) for score, slack in scores))
