"""The right answer to a canonical problem, and the magnitudes that its bounds are made of."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from math import hypot, sqrt
from typing import TypeAlias

import numpy as np

import ridgecheck  # whose oracle loads on first use, and so never in a candidate's process
from ridgecheck.arrays import Array, norm
from ridgecheck.bounds.canonical import NO_SPREAD, OUT_OF_RANGE, Canonical, Design
from ridgecheck.bounds.conditioning import Sensitivity, sensitivity
from ridgecheck.bounds.rounding import ORTHOGONAL_ROUNDOFFS, SPREAD_SHARE, Rounding
from ridgecheck.errors import NoVerdict

Fit: TypeAlias = tuple[Array, float, Array]  # coefficients, intercept and residuals


@dataclass(eq=False)
class Truth:
    """A solved problem. Z is the projected design, t the projected response, b the slopes."""

    design: Design
    y: Array
    lam: float
    Gamma: Array | None
    rounding: Rounding
    coef: Array
    intercept: float
    residuals: Array  # unweighted
    proven: bool  # False if a stable solver stood in, whose own error then joins every bound
    rank: int  # exact at lam = 0; otherwise min(n, p)
    raw_response: float  # |sqrt(w) y|
    response: float  # |t|
    coef_norm: float  # |b|
    residual_norm: float  # |t - Z b|
    spectrum_norm: float  # |Z|, Frobenius
    penalty_size: float  # the penalty's share of the Gram matrix's norm: lam, or |Gamma|^2
    penalty_norm: float  # sqrt(lam) |b|, or |Gamma b|
    gain: float  # |(Z'Z + lam)^-1 Z'|, at its worst over designs within rounding
    primal_inverse: float  # |(Z'Z + lam)^-1|, likewise
    dual_inverse: float  # |(Z Z' + lam)^-1|, likewise
    multiplier_norm: float  # |(Z Z' + lam)^-1 t|

    @property
    def gram_size(self) -> float:
        return self.spectrum_norm * self.spectrum_norm + self.penalty_size

    @property
    def textbook_norm(self) -> float:
        """|X| as it counts for a solver that neither centres nor rescales the columns."""
        return self.design.raw_norm * self.design.scale_spread

    @property
    def textbook_gram_size(self) -> float:
        inflation = max(self.design.scale_spread, self.design.mean_to_spread)
        return self.textbook_norm * self.textbook_norm + self.penalty_size * inflation * inflation

    @property
    def data_size(self) -> float:
        """The size of the terms that cancel in a residual."""
        return self.design.raw_norm * self.coef_norm + self.raw_response

    @property
    def stacked_residual(self) -> float:
        return hypot(self.residual_norm, self.penalty_norm)

    @property
    def rank_deficient(self) -> bool:
        """At lam = 0, a solver must tell zero singular values from small ones."""
        return bool(self.rank < min(self.design.X.shape))


def solve(form: Canonical, rounding: Rounding, Gamma: Array | None = None) -> Truth:
    """Solve under the penalty lam |b|^2 or, if it is given, |Gamma b|^2."""
    return solve_each([form], rounding, Gamma)[0]


def solve_each(
    forms: Sequence[Canonical], rounding: Rounding, Gamma: Array | None = None
) -> list[Truth]:
    """Targets that share a design are solved together, which is much faster on a large one."""
    solved = []
    for design, run in groupby(forms, key=lambda form: form.design):
        group, sensitivities = list(run), {}
        for form in group:
            check_range(rounding, design.raw_norm, norm(design.weigh(form.y)), _size(form, Gamma))
            if (
                design.mean_to_spread * ORTHOGONAL_ROUNDOFFS * rounding.precision.unit
                > SPREAD_SHARE
            ):
                raise NoVerdict(NO_SPREAD)
            if form.lam not in sensitivities:
                sensitivities[form.lam] = sensitivity(design, form.lam, Gamma, rounding)
        if design.suits_oracle:
            fits = [_by_oracle(form, Gamma) for form in group]
        else:
            fits = _by_svd(group, [sensitivities[form.lam].rank for form in group], Gamma)
        solved += [
            _truth(form, rounding, Gamma, fit, sensitivities[form.lam])
            for form, fit in zip(group, fits, strict=True)
        ]
    return solved


def _size(form: Canonical, Gamma: Array | None) -> float:
    return form.lam if Gamma is None else norm(Gamma) * norm(Gamma)


def _truth(
    form: Canonical, rounding: Rounding, Gamma: Array | None, fit: Fit, sensitive: Sensitivity
) -> Truth:
    design, y, lam = form.design, form.y, form.lam
    (coef, intercept, residuals), (rank, gain, primal_inverse, dual_inverse) = fit, sensitive
    coef_norm, residual_norm = norm(coef), norm(design.weigh(residuals))
    return Truth(
        design=design,
        y=y,
        lam=lam,
        Gamma=Gamma,
        rounding=rounding,
        coef=coef,
        intercept=float(intercept) - form.lost_level,
        residuals=residuals,
        proven=design.suits_oracle,
        rank=rank,
        raw_response=norm(design.weigh(y)),
        response=norm(design.project(y)),
        coef_norm=coef_norm,
        residual_norm=residual_norm,
        spectrum_norm=norm(design.singular_values),
        penalty_size=_size(form, Gamma),
        penalty_norm=sqrt(lam) * coef_norm if Gamma is None else norm(Gamma @ coef),
        gain=gain,
        primal_inverse=primal_inverse,
        dual_inverse=dual_inverse,
        multiplier_norm=residual_norm / lam if lam else gain * coef_norm,
    )


def _by_oracle(form: Canonical, Gamma: Array | None) -> Fit:
    (coef, intercept), residuals = ridgecheck.oracle.fits.with_residuals(
        form.design.X, form.y, form.lam, Gamma, **form.design.options
    )
    return coef, intercept, residuals


def _by_svd(forms: Sequence[Canonical], ranks: Sequence[int], Gamma: Array | None) -> list[Fit]:
    """Stable solutions, from the decomposition that the bounds need anyway. Targets are rows."""
    design = forms[0].design
    targets, lams = np.array([form.y for form in forms]), np.array([[form.lam] for form in forms])
    if Gamma is None:
        left, values, right = design.decomposition
    else:
        left, values, right = np.linalg.svd(np.vstack([design.projected, Gamma]), False)
        left, ranks = left[: len(design.X)], [len(values)] * len(forms)
    counted = np.arange(len(values)) < np.array(ranks)[:, None]
    gains = np.divide(values, values**2 + lams, out=np.zeros(counted.shape), where=counted)
    coefs = (gains * (design.project(targets.T).T @ left)) @ right
    residuals = targets - coefs @ design.X.T
    intercepts = design.mean(residuals.T) if design.free_intercept else np.zeros(len(forms))
    return list(zip(coefs, intercepts, residuals - intercepts[:, None], strict=True))


def check_range(rounding: Rounding, design: float, response: float, lam: float) -> None:
    """Refuse a problem on which a correct solver's intermediates could overflow or underflow."""
    gram, moment = design * design + lam, design * response
    sizes = [lam] if lam else []
    sizes += [design * design] if design else []
    for numerator in [response] * bool(response) + [moment] * bool(design and response):
        sizes += [numerator, *(numerator / size for size in (lam, gram) if size)]
    if rounding.stopping and design and response:  # the inner products of a Krylov method
        sizes += [response * response, moment * moment, moment * moment * gram]
    require_in_range(rounding, *sizes)


def require_in_range(rounding: Rounding, *sizes: float) -> None:
    if not all(rounding.smallest <= size <= rounding.largest for size in sizes):
        raise NoVerdict(OUT_OF_RANGE)
