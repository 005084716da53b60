"""tikhonov(X, y, Gamma): the fit under the penalty |Gamma b|^2."""

import numpy as np

from ridgecheck.arrays import norm
from ridgecheck.bounds.answers import coefficients, expected_fit
from ridgecheck.bounds.canonical import canonical_forms
from ridgecheck.bounds.comparison import Expected
from ridgecheck.bounds.rounding import Rounding
from ridgecheck.bounds.truth import solve_each
from ridgecheck.conventions import Convention
from ridgecheck.errors import NoVerdict
from ridgecheck.laws.law import Outcome, equal
from ridgecheck.laws.trial import Trial
from ridgecheck.operations.engines import reference_formula, slow_oracle
from ridgecheck.operations.fit import FIT
from ridgecheck.operations.operation import Effort, Operation, Remedy
from ridgecheck.problems.arguments import PENALTY_MATRIX
from ridgecheck.problems.problem import Problem


def exact(problem: Problem, convention: Convention, rounding: Rounding) -> Expected:
    if convention.intercept == "penalized":
        raise NoVerdict("Gamma leaves a penalised intercept undefined")
    Gamma = problem.Gamma.astype(float)
    solved = solve_each(canonical_forms(problem, convention, None), rounding, Gamma)
    return expected_fit(solved, *coefficients(problem, solved))


TIKHONOV = Operation(
    name="tikhonov",
    is_usual=True,
    further=(PENALTY_MATRIX,),
    results=("coef", "intercept"),
    effort=Effort(
        1800, 14, large=((1031, 19), (23, 601), (547, 283)), huge=((20_011, 31), (1_009, 811))
    ),
    exact=exact,
    in_mpmath=slow_oracle("tikhonov"),
    reference=reference_formula("tikhonov"),
    remedy=Remedy(
        "forming X'X + Gamma'Gamma squares the condition number",
        "use QR of the stacked system, with its largest rows first",
        "A, b = np.vstack([X, Gamma]), np.append(y, np.zeros(len(Gamma)))\n"
        "order = np.argsort(-np.abs(A).max(axis=1))\n"
        "Q, R = np.linalg.qr(A[order])\n"
        "coef = np.linalg.solve(R, Q.T @ b[order])",
    ),
    most_columns=2000,  # Gamma has as many entries as the columns squared
)


@TIKHONOV.law(uses=[FIT])
def ridge_as_tikhonov(trial: Trial) -> Outcome:
    """Gamma = sqrt(lam) I is ridge."""
    lam, p = norm(trial.problem.Gamma) ** 2 or 1.0, trial.problem.X.shape[1]
    ridge = trial.ask(trial.convention.restate(trial.problem.recast(FIT, lam=lam)))
    aimed = trial.judgements[-1].problem
    (form,) = canonical_forms(aimed, trial.convention, aimed.lam)
    general = trial.ask(Gamma=form.lam**0.5 * np.eye(p))
    return equal(ridge.value, general.value, ridge.error + general.error)
