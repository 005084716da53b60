"""dual(X, y, lam): the multiplier of each row, alpha = w (y - fitted)/lam."""

from ridgecheck.arrays import Array, norm
from ridgecheck.bounds.answers import by_target, expected, truths
from ridgecheck.bounds.coefficients import residual_bounds
from ridgecheck.bounds.comparison import Expected, Quantity
from ridgecheck.bounds.grades import Grade
from ridgecheck.bounds.rounding import Rounding
from ridgecheck.bounds.stopping import graded
from ridgecheck.bounds.terms import first_order, term
from ridgecheck.bounds.truth import Truth
from ridgecheck.conventions import Convention
from ridgecheck.laws.law import Outcome, equal
from ridgecheck.laws.trial import Trial
from ridgecheck.operations.engines import reference_formula, slow_oracle
from ridgecheck.operations.fit import FIT, fitted
from ridgecheck.operations.loo import WITHOUT_SUBTRACTING
from ridgecheck.operations.operation import USUAL_CAPABILITIES, Effort, Operation, Remedy
from ridgecheck.problems.arguments import PENALTY
from ridgecheck.problems.problem import Problem


def exact(problem: Problem, convention: Convention, rounding: Rounding) -> Expected:
    solved = truths(problem, convention, rounding, problem.lam)
    alphas = [problem.weights * truth.residuals / truth.lam for truth in solved]
    bounds = [_bounds(truth) for truth in solved]
    return expected(
        solved, Quantity("alpha", by_target(problem, alphas), by_target(problem, bounds), 0)
    )


def _bounds(truth: Truth) -> Array:
    n, p = truth.design.X.shape
    residuals = alpha_from_residuals(truth)
    stable = alpha_under_input_rounding(truth) + (0 if truth.proven else residuals[Grade.STABLE])
    direct = stable + alpha_by_dual_gram(truth)
    if p <= n:
        direct = max(direct, residuals[Grade.DIRECT])
    textbook = max(direct + alpha_by_inverse(truth), residuals[Grade.TEXTBOOK])
    # An iteration may run in either space.
    terms = truth.textbook_gram_size * truth.multiplier_norm + truth.raw_response
    stopping = max(truth.rounding.unfinished * truth.dual_inverse * terms, residuals[-1])
    bounds = graded(truth.rounding, stable, direct, textbook, stopping)
    return float(truth.design.root_weights.max()) * bounds


@term("alpha by any method")
def alpha_under_input_rounding(truth: Truth) -> float:
    moved = (truth.gain * truth.design.raw_norm + 1) * truth.multiplier_norm
    return truth.rounding.orthogonal * (truth.dual_inverse * truth.data_size + moved)


@term("alpha by Cholesky of ZZ' + lam I")
def alpha_by_dual_gram(truth: Truth) -> float:
    perturbation = truth.rounding.gram * truth.dual_inverse * truth.gram_size
    return first_order(perturbation, perturbation * truth.multiplier_norm)


@term("alpha from the residuals of a fit")
def alpha_from_residuals(truth: Truth) -> Array:
    return residual_bounds(truth) / truth.lam


@term("alpha by a pseudoinverse of W K + lam I")
def alpha_by_inverse(truth: Truth) -> float:
    """That system is not symmetric, and its rounding is normwise in the unweighted rows."""
    design, inverse = truth.design, truth.dual_inverse
    unweighted = norm(design.X) * design.scale_spread * float(design.root_weights.max())
    gram = max(truth.textbook_gram_size, unweighted * unweighted)
    perturbation = truth.rounding.gram * inverse * gram
    return first_order(
        perturbation, perturbation * (truth.multiplier_norm + inverse * truth.raw_response)
    )


DUAL = Operation(
    name="dual",
    is_from_residuals=True,
    known_as=r"\bdual",
    further=(PENALTY,),
    results=("alpha",),
    capabilities=USUAL_CAPABILITIES | {"per_target_lam"},
    effort=Effort(1800, 14),
    exact=exact,
    in_mpmath=slow_oracle("dual"),
    reference=reference_formula("dual_coefficients"),
    probing_order=3,
    remedy=Remedy(
        "XX' rounds away its small parts, and residuals cancel",
        "use the full SVD of X",
        WITHOUT_SUBTRACTING + "alpha = U @ (left * (U.T @ y)) / lam",
    ),
)


@DUAL.law()
def dual_system(trial: Trial) -> Outcome:
    """(K + lam I) alpha = y, with K = X X'."""
    form, answer = trial.form, trial.ask()
    design, weights = form.design, trial.problem.weights
    X, y = design.X, form.y
    if design.free_intercept:
        X, y = design.centre(X), design.centre(y)
    left = weights * (X @ (X.T @ answer.value)) + form.lam * answer.value
    curvature = weights.max() * norm(design.X) * norm(X) + form.lam
    return equal(left, weights * y, 2 * curvature * answer.error)


@DUAL.law(uses=[FIT])
def dual_residual(trial: Trial) -> Outcome:
    """y - fitted = lam alpha."""
    alpha, (Z, t, lam, b, error) = trial.ask(), fitted(trial)
    root = trial.form.design.root_weights
    tolerance = lam * alpha.error + root.max() * trial.form.design.raw_norm * error
    return equal(root * (t - Z @ b), lam * alpha.value, tolerance)


@DUAL.law(uses=[FIT])
def dual_prediction(trial: Trial) -> Outcome:
    """b = X'alpha, so x b = (X x) alpha for any new row x."""
    alpha, fit, design = trial.ask(), fitted(trial), trial.form.design
    X = design.centre(design.X) if design.free_intercept else design.X
    return equal(fit.b, X.T @ alpha.value, fit.error + norm(design.X) * alpha.error)
