"""What covariance, posterior and variance share: one exact answer, stated in any usual form."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from ridgecheck.arrays import Array, norm
from ridgecheck.bounds.answers import expected, require_own_penalty, truths
from ridgecheck.bounds.coefficients import residual_bounds
from ridgecheck.bounds.comparison import Comparison, Expected, Quantity, nearest
from ridgecheck.bounds.grades import Grade, from_grade, ladder
from ridgecheck.bounds.rounding import Arithmetic, Rounding
from ridgecheck.bounds.spreads import Spread
from ridgecheck.bounds.truth import require_in_range
from ridgecheck.conventions import Convention, Form
from ridgecheck.errors import NoVerdict
from ridgecheck.laws.trial import Trial
from ridgecheck.operations.df import df_bounds
from ridgecheck.operations.engines import mpmath_options
from ridgecheck.operations.operation import USUAL_CAPABILITIES, Effort, Forms, Operation, Remedy
from ridgecheck.operations.spread_forms import (
    AT_NEW_ROWS,
    DIVISORS,
    OF_A_MATRIX,
    Residuals,
    SpreadForm,
)
from ridgecheck.problems.problem import Problem

Estimate: TypeAlias = Callable[[Spread], Array]
# A form fits if it leaves less than this share unexplained. The nearest two differ by more.
FITS = 1e-3
UNLIKE = 0.5  # from here on, no form is nearer than another
THIN = (
    "The directions that no row reaches are left out, as by a thin SVD. The variance along "
    "them is 1/lam, not 0."
)


def thin(spread: Spread) -> Array:
    return spread.estimate(len(spread.truth.y))


def the_other_matrix(spread: Spread) -> Array:
    return replace(spread, is_sampling=not spread.is_sampling).estimate()


class Uncertainty:
    """Of one problem. A matrix is over the slopes in raw units, and then the intercept."""

    def __init__(
        self, is_sampling: bool, problem: Problem, convention: Convention, rounding: Rounding
    ) -> None:
        require_own_penalty(problem, convention)
        (truth,) = truths(problem, convention, rounding, problem.lam)
        require_in_range(rounding, truth.primal_inverse**2, truth.gram_size**2)
        design, p = truth.design, problem.X.shape[1]
        self.problem, self.is_matrix = problem, "X_new" not in problem.operation.labels
        if self.is_matrix:
            rows = np.eye(p + 1, design.X.shape[1]) / (1 if design.scale is None else design.scale)
            centred = np.arange(p + 1) == p
        else:
            rows = design.rows(problem.X_new)
            centred = np.ones(len(rows), bool)
        self.spread = Spread(truth, rows, centred, is_sampling, not self.is_matrix)
        self.level = design.free_intercept / design.total_weight
        shares = design.singular_values**2 / (design.singular_values**2 + truth.lam)
        df, squares = (float(np.sum(shares**power)) + design.free_intercept for power in (1, 2))
        self.residuals = Residuals(
            truth.residual_norm**2, len(problem.y), p, df, squares, truth.lam
        )
        self.pinned = convention.form_of(problem.operation)

    @property
    def forms(self) -> list[SpreadForm]:
        if isinstance(self.pinned, SpreadForm):
            return [self.pinned]
        usual = OF_A_MATRIX if self.is_matrix else AT_NEW_ROWS
        return [each for each in usual if self.level or not each.adds_intercept]

    def with_level(self, values: Array) -> Array:
        centred = self.spread.centred
        return values + self.level * np.outer(centred, centred) if self.is_matrix else values

    def misfits(self, values: Array, got: Array) -> dict[SpreadForm, float]:
        """For each form that has the shape of the result."""
        found = {}
        for form in self.forms:
            with suppress(NoVerdict):
                if (stated := form.value(values, self.level, self.residuals)).shape == got.shape:
                    found[form] = float(
                        np.fmin(norm(got - stated) / (max(norm(stated), norm(got)) or 1), UNLIKE)
                    )
        return found

    def quantities(self, values: Array, bounds: Array, form: SpreadForm) -> Iterator[Quantity]:
        """With weights, an estimate of the noise may count the rows, those with weight, or the
        weights."""
        weights, name = self.problem.weights, self.problem.operation.results[0]
        counts = dict.fromkeys(float(each.sum()) for each in (weights >= 0, weights > 0, weights))
        plain = form.at_unit_noise(values, self.level)
        own = form.part(bounds, self.is_matrix) + self.spread.truth.rounding.orthogonal * abs(plain)
        for count in list(counts)[: 3 if form.divisor else 1]:
            residuals = self.residuals._replace(n=count)
            noise, slack = form.noise(residuals), self._noise_bounds(form, residuals)
            slack = slack.reshape(4, *[1] * plain.ndim)
            value, limits = plain * noise, own * (noise + slack) + abs(plain) * slack
            if form.is_root:  # what may come out negative may have no root
                limits = np.where(limits < value, limits / np.sqrt(value), np.inf)
                value = np.sqrt(value)
            yield Quantity(name, value, ladder(*limits))

    def _noise_bounds(self, form: SpreadForm, residuals: Residuals) -> Array:
        if not form.divisor:
            return np.zeros(4)
        truth, divisor = self.spread.truth, DIVISORS[form.divisor](residuals)
        require_in_range(truth.rounding, *filter(None, [truth.raw_response**2]))
        roots = residual_bounds(truth)
        expanded = from_grade(Grade.TEXTBOOK, truth.rounding.gram * truth.data_size**2)
        of_rss = roots * (2 * truth.residual_norm + roots) + expanded
        uses_hat = divisor != DIVISORS[form.divisor](residuals._replace(df=-1.0))
        of_divisor = truth.rounding.orthogonal * residuals.n + (
            4 * df_bounds(truth) if uses_hat else 0
        )
        bounds = 2 * (of_rss + residuals.rss * of_divisor / divisor) / divisor
        return np.where(of_divisor < divisor / 2, bounds, np.inf)


def _exact(
    is_sampling: bool, problem: Problem, convention: Convention, rounding: Rounding
) -> Expected:
    found = Uncertainty(is_sampling, problem, convention, rounding)
    values, bounds = found.with_level(found.spread.exact()), found.spread.bounds()
    usual = list(found.quantities(values, bounds, found.forms[0]))

    def judge(results: Sequence[Array]) -> list[Comparison]:
        readings, form = usual, found.forms[0]
        if not found.pinned and (misfits := found.misfits(values, results[0])):
            form = min(misfits, key=misfits.__getitem__)
            readings = list(found.quantities(values, bounds, form))
        # The root of a variance that rounding has made negative is only one step beyond zero.
        got = np.where(np.isnan(results[0]) & form.is_root, 0.0, results[0])
        return nearest(*([each.compare(got)._replace(got=results[0])] for each in readings))

    truth = replace(found.spread.truth, proven=found.spread.is_proven)
    return expected([truth], usual[0], judge=judge)


def _in_mpmath(
    is_sampling: bool, problem: Problem, convention: Convention
) -> Iterator[list[Array]]:
    from ridgecheck.oracle import slow

    found = Uncertainty(is_sampling, problem, convention, Rounding.of(problem, Arithmetic()))
    arguments = problem.X, problem.y, problem.lam, getattr(problem, "X_new", None), is_sampling
    values, rss, df, squares = slow.uncertainty(*arguments, **mpmath_options(problem, convention))
    residuals = found.residuals._replace(rss=rss, df=df, squares=squares)
    yield [found.forms[0].value(values, found.level, residuals)]


def _settle(
    is_sampling: bool,
    slips: Sequence[Estimate],
    calls: Sequence[tuple[Problem, Sequence[Array]]],
    convention: Convention,
) -> Form | None:
    """The form in which the right answer, or a usual slip, is what it returned. If there is
    none, the nearest that adds nothing, or else the plainest."""
    misfits: dict[tuple[int, SpreadForm], float] = {}
    for problem, results in calls:
        found = Uncertainty(is_sampling, problem, convention, Rounding.of(problem, Arithmetic()))
        for number, estimate in enumerate((Spread.estimate, *slips)):
            values = found.with_level(estimate(found.spread))
            for form, misfit in found.misfits(values, results[0]).items():
                misfits[number, form] = max(misfits.get((number, form), 0.0), misfit)

    def rank(key: tuple[int, SpreadForm]) -> tuple[bool, float]:
        number, form = key
        is_unusual = number or form.adds_intercept or form.noise_is_lam
        is_unusual = is_unusual or form.divisor not in ("", "(n - df)")
        return bool(is_unusual and misfits[key] > FITS), misfits[key]

    return min(misfits, key=rank)[1] if misfits else None


def _slipped(
    is_sampling: bool, estimate: Estimate, problem: Problem, convention: Convention, right: Expected
) -> Array:
    found = Uncertainty(is_sampling, problem, convention, right.rounding)
    return found.forms[0].value(
        found.with_level(estimate(found.spread)), found.level, found.residuals
    )


def _other_shapes(problem: Problem) -> list[tuple[int, ...]]:
    p = problem.X.shape[1]
    return [] if "X_new" in problem.operation.labels else [(p,), (p + 1, p + 1), (p + 1,)]


def without_response(X: Array, y: Array, *arguments: Any, formula: str, **weights: Array) -> Any:
    from ridgecheck import reference

    return getattr(reference, formula)(X, *arguments, intercept=True, **weights)


def uncertainty(
    name: str, is_sampling: bool, slips: Mapping[str, Estimate], code: str, **fields: Any
) -> Operation:
    """`code` makes the result from the SVD."""
    return Operation(
        name=name,
        results=(name,),
        forms=Forms(partial(_settle, is_sampling, list(slips.values())), (0, 1, 2)),
        other_shapes=_other_shapes,
        needs_response=False,
        is_from_an_inverse=True,
        capabilities=USUAL_CAPABILITIES - {"multi_target"},
        effort=Effort(
            1000, 12, large=((1031, 19), (23, 271), (263, 131)), huge=((20_011, 31), (67, 1009))
        ),
        most_columns=3000,
        exact=partial(_exact, is_sampling),
        in_mpmath=partial(_in_mpmath, is_sampling),
        reference=partial(without_response, formula=name),
        slips={words: partial(_slipped, is_sampling, slip) for words, slip in slips.items()},
        remedy=Remedy(
            "the small eigenvalues of a Gram matrix are lost in its rounding",
            "use the SVD of X, with all p of its right vectors",
            "_, s, Vt = np.linalg.svd(X, full_matrices=len(X) < X.shape[1])\n"
            f"s = np.pad(s, (0, len(Vt) - len(s)))\n{code}",
        ),
        **fields,
    )


def beside_the_curvature(trial: Trial) -> tuple[Array, float, Array, Array]:
    """A result as documented and the most that it can be off, then Z'Z and A = Z'Z + lam I."""
    convention, operation = trial.convention, trial.problem.operation
    if convention.form_of(operation) not in (None, SpreadForm()) or convention.standardize:
        raise NoVerdict("the result is stated in another form, or for standardised columns")
    answer, form = trial.ask(), trial.form
    if form.design.ones_column:
        raise NoVerdict("the result has no place for a penalised intercept")
    gram = form.design.projected.T @ form.design.projected
    error = answer.error + trial.rounding * norm(answer.value)
    return answer.value, error, gram, gram + form.lam * np.eye(len(gram))
