"""kernel(K, y, lam): the alpha with (K + lam/w) alpha = y."""

from collections.abc import Iterator, Sequence

import numpy as np

import ridgecheck
from ridgecheck.arrays import Array, norm
from ridgecheck.bounds.answers import by_target
from ridgecheck.bounds.canonical import Canonical, canonical_forms
from ridgecheck.bounds.comparison import Comparison, Expected, Quantity, nearest
from ridgecheck.bounds.rounding import Rounding
from ridgecheck.bounds.stopping import along, graded, tightened
from ridgecheck.bounds.terms import first_order, term
from ridgecheck.bounds.truth import require_in_range
from ridgecheck.conventions import Convention
from ridgecheck.errors import NoVerdict
from ridgecheck.laws.law import RAW_COLUMNS, Need, Outcome, equal
from ridgecheck.laws.trial import Trial
from ridgecheck.operations.engines import mpmath_by_target
from ridgecheck.operations.fit import FIT, fitted
from ridgecheck.operations.operation import USUAL_CAPABILITIES, Effort, Operation, Remedy
from ridgecheck.problems.arguments import KERNEL_MATRIX, PENALTY
from ridgecheck.problems.problem import Problem


def exact(problem: Problem, convention: Convention, rounding: Rounding) -> Expected:
    """A kernel has no columns to standardise. A candidate with a free intercept may either
    centre the kernel or leave that to its caller, so both answers are right."""
    forms = canonical_forms(problem, Convention(penalty=convention.penalty), problem.lam)
    design = forms[0].design
    if not np.array_equal(design.X, design.X.T):
        raise NoVerdict("the kernel is not symmetric")
    weighted = design.weigh(design.weigh(design.X).T)
    least = float(np.linalg.eigvalsh(weighted)[0]) - rounding.orthogonal * norm(weighted)
    if least < -2 * rounding.orthogonal * norm(weighted):
        raise NoVerdict("the kernel is not positive semi-definite")

    def reading(centred: bool) -> Quantity:
        floor = min(least, -rounding.orthogonal * norm(weighted)) if centred else least
        solved = [_solve(form, rounding, norm(weighted), floor, centred) for form in forms]
        exact, bounds = (by_target(problem, part) for part in zip(*solved, strict=True))
        return Quantity("alpha", exact, bounds, 0)

    plain = reading(False)
    readings = [plain, reading(True)] if convention.intercept == "free" else [plain]

    def judge(values: Sequence[Array]) -> list[Comparison]:
        compared = [quantity.compare(values[0]) for quantity in readings]
        if rounding.stopping:
            compared = [
                _by_residual(forms, rounding, each, bool(centred))
                for centred, each in enumerate(compared)
            ]
        return nearest(*([each] for each in compared))

    condition = max((norm(weighted) + form.lam) / (max(least, 0) + form.lam) for form in forms)
    return Expected(
        (readings[-1],),
        condition,
        rounding,
        judge=judge,
        proven=design.suits_oracle,
        kernel_penalties=[form.lam for form in forms],
    )


def _by_residual(
    forms: list[Canonical], rounding: Rounding, alphas: Comparison, centred: bool
) -> Comparison:
    """An iterative solver promises a small residual in W K + lam I."""
    design, n, reaches = forms[0].design, len(forms[0].y), []
    K = design.centre(design.centre(design.X).T) if centred else design.X
    weights = design.root_weights**2
    exact, got = alphas.quantity.exact.reshape(n, -1).T, alphas.got.reshape(n, -1).T
    for form, alpha, error in zip(forms, exact, got - exact, strict=True):
        direction, gram = error / norm(error), weights.max() * norm(design.X) + form.lam
        curvature = norm(weights * (K @ direction) + form.lam * direction)
        residual = rounding.unfinished * (gram * norm(alpha) + weights.max() * norm(form.y))
        reaches.append(along(rounding, residual, curvature, gram))
    return tightened(alphas, reaches)


def _solve(
    form: Canonical, rounding: Rounding, kernel_norm: float, least: float, centred: bool
) -> tuple[Array, Array]:
    design, lam = form.design, form.lam
    K, y, response = design.X, form.y, norm(design.weigh(form.y))
    gram = kernel_norm + lam
    sizes = [kernel_norm] * bool(kernel_norm)
    require_in_range(rounding, lam, *sizes, *[response, response / gram] * bool(response))
    if response:
        require_in_range(
            rounding, response / lam, *[response * response * gram] * bool(rounding.stopping)
        )
    if least + lam <= lam / 2:
        raise NoVerdict("the penalty is lost in the kernel's rounding")
    if centred:
        K, y = design.centre(design.centre(K).T), design.centre(y)
        K = (K + K.T) / 2
    proven = design.suits_oracle
    if proven:
        alpha = ridgecheck.oracle.kernel(K, y, lam, sample_weight=design.sample_weight)
    else:  # a backward stable solve, whose own bound is added below
        system = design.weigh(design.weigh(K).T) + lam * np.eye(len(K))
        alpha = design.weigh(np.linalg.solve(system, design.weigh(y)))

    root, inverse = design.root_weights, 1 / (least + lam)
    size, heaviest = norm(alpha[root > 0] / root[root > 0]), float(root.max())
    change, condition = inverse * (gram * size + response), gram * inverse
    stable = kernel_under_input_rounding(rounding, condition, change)
    direct = kernel_by_factorising(rounding, condition, change)
    unsymmetric = inverse * (norm(design.X) * heaviest * heaviest + lam)
    textbook = direct + kernel_by_inverse(rounding, unsymmetric, inverse * response)
    bounds = graded(rounding, stable, direct, textbook, rounding.unfinished * change)
    return alpha, heaviest * (bounds if proven else bounds + direct)


@term("any solution of the kernel system")
def kernel_under_input_rounding(rounding: Rounding, condition: float, change: float) -> float:
    return first_order(rounding.orthogonal * condition, rounding.orthogonal * change)


@term("SciPy's default eigendecomposition of the kernel")
def kernel_by_factorising(rounding: Rounding, condition: float, change: float) -> float:
    return first_order(rounding.gram * condition, rounding.gram * change)


@term("a pseudoinverse of the kernel system, with the weights on one side only")
def kernel_by_inverse(rounding: Rounding, condition: float, terms: float) -> float:
    return first_order(rounding.gram * condition, rounding.gram * condition * terms)


def in_mpmath(problem: Problem, convention: Convention) -> Iterator[list[Array]]:
    for centred in {False, convention.intercept == "free"}:
        yield mpmath_by_target("kernel", problem, convention, centred=centred)


def kernel_reference(K: Array, y: Array, lam: float, **weights: Array) -> Array:
    from ridgecheck import reference

    return reference.kernel_ridge(K, y, lam, **weights)


KERNEL = Operation(
    name="kernel",
    is_usual=True,
    design=KERNEL_MATRIX,
    further=(PENALTY,),
    results=("alpha",),
    capabilities=USUAL_CAPABILITIES - {"sparse"} | {"per_target_lam"},
    effort=Effort(1800, 14, large=((263, 9), (1031, 40)), huge=((2_003, 2_000),)),
    exact=exact,
    in_mpmath=in_mpmath,
    reference=kernel_reference,
    probing_order=6,
    remedy=Remedy(
        "an explicit inverse, or weights on one side only, adds to the rounding",
        "solve the symmetric system",
        "alpha = np.linalg.solve(X + lam * np.eye(len(X)), y)",
    ),
)


NO_INTERCEPT = Need(
    lambda declaration, _: declaration.convention.intercept == "none",
    "a kernel may or may not be centred when there is an intercept",
)


@KERNEL.law(NO_INTERCEPT, RAW_COLUMNS, uses=[FIT])
def kernel_ridge(trial: Trial) -> Outcome:
    """For any feature map F, the kernel F F' gives the primal fit on F: b = F'alpha."""
    features = trial.problem.X / (norm(trial.problem.X) ** 0.5 or 1.0)
    K = features @ features.T
    alpha = trial.ask(trial.at(trial.form.lam, X=(K + K.T) / 2))
    fit = fitted(trial, trial.at(trial.form.lam, X=features).recast(FIT))
    return equal(fit.b, features.T @ alpha.value, fit.error + norm(features) * alpha.error)
