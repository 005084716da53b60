"""loo(X, y, lam): each response minus its prediction by the fit without that row."""

from collections.abc import Callable
from functools import partial

import numpy as np

from ridgecheck.arrays import Array, norm
from ridgecheck.bounds.answers import by_target, expected, truths
from ridgecheck.bounds.comparison import Expected
from ridgecheck.bounds.hat import complement
from ridgecheck.bounds.held_out import loo_residuals
from ridgecheck.bounds.rounding import Rounding
from ridgecheck.conventions import Convention
from ridgecheck.laws.law import Outcome, equal
from ridgecheck.laws.trial import Trial
from ridgecheck.operations.engines import reference_formula, slow_oracle
from ridgecheck.operations.fit import FIT, held_out_by_fit
from ridgecheck.operations.operation import USUAL_CAPABILITIES, Effort, Operation, Remedy
from ridgecheck.problems.arguments import PENALTY
from ridgecheck.problems.problem import Problem

LEAVES_ONE_OUT = r"\bloo(?![kps])|leave (one|1) out|\bpress\b|jackknife"


def exact(problem: Problem, convention: Convention, rounding: Rounding) -> Expected:
    return expected(*loo_residuals(problem, convention, rounding, problem.lam))


# The start of the remedy for any result that is made from residuals and leverages.
WITHOUT_SUBTRACTING = (
    "U, s, _ = np.linalg.svd(X, full_matrices=len(X) > X.shape[1])\n"
    "left = lam / (np.pad(s, (0, len(X) - len(s))) ** 2 + lam)\n"
)
CANCELLING = "y minus the fit, and 1 minus the leverage, cancel; a Gram matrix makes that worse"
FROM_THE_SVD = "take both from the full SVD, which subtracts nothing"
MISSING_LEVEL = "The leverages leave out the intercept. Add 1/n to each, or with weights w/sum(w)."


def by_leverages(
    slack: Callable[[Array, Array], Array],
    problem: Problem,
    convention: Convention,
    right: Expected,
) -> Array:
    """The residuals over a function of 1 - h and of the intercept's part in h."""
    results = []
    for truth in truths(problem, convention, right.rounding, problem.lam):
        hat = complement(truth.design)
        results.append(truth.residuals / slack(hat.slack(truth.lam), hat.level**2))
    return by_target(problem, results)


LOO = Operation(
    name="loo",
    known_as=LEAVES_ONE_OUT,
    claimed_as=r"^loo(cv)?_?(resid|pred)\w*$",
    equivalents=("y - {}",),
    rescalings=("-{}",),
    further=(PENALTY,),
    results=("residuals",),
    capabilities=USUAL_CAPABILITIES | {"per_target_lam", "per_feature_lam"},
    # A correct leave-one-out may refit n times, so its large problems are smaller.
    effort=Effort(
        900,
        10,
        large=((601, 7), (41, 523), (271, 131)),
        huge=((1_031, 11), (67, 5_003), (523, 307)),
    ),
    exact=exact,
    in_mpmath=slow_oracle("loo"),
    reference=reference_formula("loo"),
    least_rows=2,
    refits=True,
    probing_order=8,
    remedy=Remedy(
        CANCELLING,
        FROM_THE_SVD,
        WITHOUT_SUBTRACTING + "residuals = U @ (left * (U.T @ y)) / (U * U @ left)",
    ),
    slips={
        MISSING_LEVEL: partial(by_leverages, np.add),
        "These are the training residuals. Divide each by 1 minus its leverage.": partial(
            by_leverages, lambda slack, _: 1 + 0 * slack
        ),
        "The residuals are divided by (1 - h)^2. Divide by 1 - h.": partial(
            by_leverages, lambda slack, _: slack**2
        ),
        "The residuals are divided by sqrt(1 - h). Divide by 1 - h.": partial(
            by_leverages, lambda slack, _: slack**0.5
        ),
        (
            "Each residual is divided by 1 minus the mean leverage, as in GCV. Use its own row's."
        ): partial(by_leverages, lambda slack, _: slack.mean() + 0 * slack),
    },
)


def loo_score(trial: Trial, lam: float, weights: Array) -> tuple[float, float]:
    """The root mean square of the candidate's own leave-one-out residuals, and its error."""
    answer = trial.ask(trial.problem.recast(LOO, lam=lam))
    shares = np.sqrt(weights / weights.sum())
    return norm(shares * answer.value), answer.error * float(shares.max())


@LOO.law()
def row_order(trial: Trial) -> Outcome:
    """Reordering the rows reorders their held-out residuals."""
    order = trial.rng.permutation(len(trial.problem.y))[::-1]
    base, moved = trial.ask(), trial.ask(trial.problem.rows(order))
    return equal(base.value[order], moved.value, base.error + moved.error)


@LOO.law(uses=[FIT])
def loo_shortcut(trial: Trial) -> Outcome:
    """Each residual is the one that a refit without that row gives."""
    answer, rows = trial.ask(), np.c_[: len(trial.problem.y)]
    refits = [held_out_by_fit(trial, row) for row in rows]
    tolerance = answer.error + sum(error for _, error in refits)
    return equal(answer.value, np.concatenate([errors for errors, _ in refits]), tolerance)
