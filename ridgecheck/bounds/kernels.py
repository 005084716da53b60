"""What kernel should return."""

from collections.abc import Sequence

import numpy as np

from ridgecheck import oracle
from ridgecheck.arrays import Array, norm
from ridgecheck.bounds.canonical import Canonical, canonical_forms
from ridgecheck.bounds.coefficients import EASY_CONDITION
from ridgecheck.bounds.comparison import Comparison, Expected, Quantity, nearest
from ridgecheck.bounds.fits import by_target
from ridgecheck.bounds.grades import Rounding, ladder, provided
from ridgecheck.bounds.truth import require_in_range
from ridgecheck.conventions import Convention
from ridgecheck.errors import NoVerdict
from ridgecheck.problems.problem import Problem


def kernel(problem: Problem, convention: Convention, rounding: Rounding) -> Expected:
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
        return nearest(*([quantity.compare(values[0])] for quantity in readings))

    condition = max((norm(weighted) + form.lam) / (max(least, 0) + form.lam) for form in forms)
    return Expected((readings[-1],), condition, judge=judge, proven=design.suits_oracle)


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
        alpha = oracle.kernel(K, y, lam, sample_weight=design.sample_weight)
    else:  # a backward stable solve, whose own bound is added below
        system = design.weigh(design.weigh(K).T) + lam * np.eye(len(K))
        alpha = design.weigh(np.linalg.solve(system, design.weigh(y)))

    root, inverse = design.root_weights, 1 / (least + lam)
    size, heaviest = norm(alpha[root > 0] / root[root > 0]), float(root.max())
    change = inverse * (gram * size + response)
    stable = provided(rounding.orthogonal * gram * inverse < 0.5, rounding.orthogonal * change)
    direct = provided(rounding.gram * gram * inverse < 0.5, rounding.gram * change)
    # An explicit inverse, of a system whose weights may stand on one side only.
    condition = inverse * (norm(design.X) * heaviest * heaviest + lam)
    textbook = provided(
        rounding.gram * condition < 0.5, direct + rounding.gram * condition * inverse * response
    )
    stopping = provided(gram * inverse <= EASY_CONDITION, rounding.stopping * change)
    bounds = ladder(stable, direct, textbook, textbook + (stopping if rounding.stopping else 0))
    return alpha, heaviest * (bounds if proven else bounds + direct)
