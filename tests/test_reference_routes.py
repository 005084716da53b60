"""Each route of the reference is taken where it should be, is stable, and is thin."""

import tracemalloc
from itertools import product

import numpy as np
import pytest

from properties.cases import Case
from properties.tolerances import ROUNDING, assert_rounds_to, assert_within
from ridgecheck import oracle, reference
from ridgecheck.problems.designs import orthonormal
from ridgecheck.reference.centring import Centred
from ridgecheck.reference.leave_one_out import _screened_errors
from ridgecheck.reference.series import reciprocal_factors

GRID = np.logspace(-6, 6, 100)
with_and_without_intercept = pytest.mark.parametrize("intercept", [False, True])


def gaussian(n, p):
    return np.random.default_rng(n * p).standard_normal((n, p))


def with_spectrum(n, p, values):
    rng = np.random.default_rng(n * p)
    return orthonormal(rng, n, len(values)) * values @ orthonormal(rng, p, len(values)).T


def with_lone_rows(n, p):
    return np.column_stack([gaussian(n, p - 2), np.eye(n, 2)])


DESIGNS = {
    "gaussian": gaussian,
    "large means": lambda n, p: gaussian(n, p) + 1e7,
    "lone rows": with_lone_rows,
    "uneven rows": lambda n, p: gaussian(n, p) * np.logspace(-5, 0, n)[:, None],
    "mildly graded": lambda n, p: with_spectrum(n, p, np.logspace(0, -2.5, min(n, p))),
    "graded": lambda n, p: with_spectrum(n, p, np.logspace(0, -4.5, min(n, p))),
    "steeply graded": lambda n, p: with_spectrum(n, p, np.logspace(0, -9, min(n, p))),
    "low rank": lambda n, p: with_spectrum(n, p, np.ones(2)),
}


def hard_cases(X, intercept):
    """A noisy and an exact response, which stress the solver in different ways."""
    rng = np.random.default_rng(0)
    signal = X @ X[-1]
    for lam in 1e-13, 1e-8, 1e-5, 1e-2:
        yield Case(X, signal, lam, intercept)
        yield Case(
            X, signal + rng.standard_normal(len(X)), lam, intercept, rng.uniform(1, 9, len(X))
        )


@with_and_without_intercept
@pytest.mark.parametrize("shape", [(14, 4), (7, 6), (7, 7), (5, 14)], ids=str)
@pytest.mark.parametrize("design", DESIGNS)
def test_every_route_is_stable(design, shape, intercept):
    for case in hard_cases(DESIGNS[design](*shape), intercept):
        coef = case.call(oracle.fit).coef
        assert_within(case.coef, coef, case.coef_bound)
        assert_within(case.but(lam=[case.lam]).call(reference.path)[0], coef, case.coef_bound)
        assert_within(case.call(reference.loo), case.call(oracle.loo), case.bound("loo"))
        alpha = case.call(reference.dual_coefficients)
        assert_within(alpha, case.call(oracle.dual), case.bound("dual"))


@pytest.mark.parametrize("design", ["uneven rows", "lone rows"])
def test_augmented_qr_is_stable_when_the_penalty_dwarfs_some_rows(design):
    case = Case(DESIGNS[design](8, 4) * [1e-6, 1, 1e3, 1e-3], np.arange(8.0), 1e18)
    assert_within(case.call(reference.augmented_qr).coef, case.b, case.coef_bound)


@with_and_without_intercept
@pytest.mark.parametrize("shape", [(12, 3), (4, 9)], ids=str)
@pytest.mark.parametrize(("x_scale", "y_scale"), [(2.0**-330, 2.0**-200), (2.0**330, 2.0**600)])
def test_extreme_scales_change_only_the_units(x_scale, y_scale, shape, intercept):
    X, y = gaussian(*shape), np.arange(shape[0])
    scaled = Case(x_scale * X, y_scale * y, x_scale**2, intercept)
    plain = Case(X, y, 1.0, intercept)
    assert_rounds_to(scaled.coef * x_scale / y_scale, plain.coef)
    assert_rounds_to(scaled.call(reference.loo) / y_scale, plain.call(reference.loo))


@pytest.mark.parametrize("shape", [(12, 3), (4, 9)], ids=str)
@pytest.mark.parametrize("y_power", [-700, -290, 0, 290, 700])
@pytest.mark.parametrize("x_power", [-290, 0, 290])
def test_a_path_at_any_scale_changes_only_its_units(x_power, y_power, shape):
    X, y = gaussian(*shape), np.arange(shape[0])
    scaled = reference.path(2.0**x_power * X, 2.0**y_power * y, [4.0**x_power])
    assert_rounds_to(scaled * 2.0 ** (x_power - y_power), reference.path(X, y, [1]))


def test_a_path_needs_no_squares():
    assert_rounds_to(1e200 * reference.path([[1e200]] * 2, [1, 1], [1]), [[1]])


def refuse(*_):
    raise AssertionError("the slow route was taken")


@with_and_without_intercept
@pytest.mark.parametrize("shape", [(400, 40), (40, 400)], ids=str)
@pytest.mark.parametrize(
    ("design", "lams"),
    [("gaussian", GRID), ("graded", np.logspace(1, -9, 14))],
    ids=["", "refined"],
)
def test_a_long_path_of_two_targets_is_stable(design, lams, shape, intercept, monkeypatch):
    monkeypatch.setattr("ridgecheck.reference.paths.decompose", refuse)
    X = DESIGNS[design](*shape)
    Y = np.column_stack([X @ X[-1], gaussian(len(X), 1)])
    path = reference.path(X, Y, lams, intercept=intercept)
    for step, target in product([0, len(lams) // 2, -1], [0, 1]):
        case = Case(X, Y[:, target], lams[step], intercept)
        assert_within(path[step, :, target], case.call(reference.svd).coef, case.coef_bound)


@with_and_without_intercept
@pytest.mark.parametrize("noise", [1e-6, 0.3, 3, 300])
@pytest.mark.parametrize("shape", [(12, 3), (60, 25), (300, 8)], ids=str)
def test_screening_keeps_the_least_error_and_its_rivals_exact(shape, noise, intercept):
    n, p = shape
    X, lams = gaussian(n, p), np.random.default_rng(0).permutation(GRID)
    Y, weights = X @ gaussian(p, 7) + noise * gaussian(n, 7), 1.0 + np.arange(n) % 3
    options = {"intercept": intercept, "sample_weight": weights}
    errors = (reference.loo_path(X, Y, lams, **options) ** 2).sum(axis=2) @ weights
    for scale in 1, 2.0**600, 2.0**-600:
        assert reference.select_by_loo(X, scale * Y, lams, **options) == lams[errors.argmin()]
    screened = _screened_errors(Centred(X, Y, **options), lams)
    kept = np.isfinite(screened)
    assert not kept.all()
    assert_rounds_to(screened[kept] / screened.min(), errors[kept] / errors.min())


@pytest.mark.parametrize("design", ["lone rows", "steeply graded"])
def test_screening_gives_way_where_it_would_lose_accuracy(design):
    X, Y = DESIGNS[design](30, 5), gaussian(30, 7)
    assert _screened_errors(Centred(X, Y, False, None), GRID) is None
    errors = (reference.loo_path(X, Y, GRID) ** 2).sum(axis=(1, 2))
    assert reference.select_by_loo(X, Y, GRID) == GRID[errors.argmin()]


def test_choosing_for_many_targets_does_not_hold_every_residual():
    X, Y = gaussian(500, 10), gaussian(500, 200)
    assert peak_bytes(lambda: reference.select_by_loo(X, Y, GRID)) <= 10 * Y.nbytes


@pytest.mark.parametrize("rank", [3, 200])
def test_a_semi_definite_kernel_needs_no_eigenvectors(rank, monkeypatch):
    features, y = gaussian(150, rank), gaussian(150, 1)[:, 0]
    K = features @ features.T
    monkeypatch.setattr(np.linalg, "eigh", refuse)
    alpha = reference.kernel_ridge(K, y, 0.1)
    assert_within(K @ alpha + 0.1 * alpha, y, ROUNDING * np.linalg.norm(K) * np.linalg.norm(alpha))


def test_a_penalty_lost_in_the_kernel_still_gives_an_answer():
    assert np.isfinite(reference.kernel_ridge(np.ones((3, 3)), [1, 2, 3], 1e-30)).all()


@pytest.mark.parametrize("entry", [(0, 149), (149, 0), (63, 64), (140, 130)], ids=str)
def test_asymmetry_is_found_in_any_strip(entry):
    K = np.eye(150)
    K[entry] = 0.01
    with pytest.raises(ValueError, match="not symmetric"):
        reference.kernel_ridge(K, np.ones(150), 1)


def test_svd_needs_no_squares():
    assert_rounds_to(1e308 * reference.svd([[1e308]] * 2, [1, 1], 1).coef, [1])
    assert_rounds_to(1e-200 * reference.fit([[1e-200]], [1], 0).coef, [1])


@pytest.mark.parametrize("mean", [0, 1e3, 1e9])
def test_centring_noise_is_not_rank(mean):
    X = np.outer([0.3, 0.1, 0.7, 0.2], [1, 3, 7, 9, 11]) + mean
    assert_rounds_to(reference.degrees_of_freedom(X, 0, intercept=True), 2)
    assert_rounds_to(reference.degrees_of_freedom(gaussian(4, 9) + mean, 1e-300, intercept=True), 4)


def test_small_singular_values_are_rank_and_a_positive_penalty_truncates_nothing():
    assert_rounds_to(reference.fit(np.diag([1, 1e-13]), [1, 1e-13], 0).coef, [1, 1])
    assert_rounds_to(reference.fit(np.diag([1, 1e-20]), [1, 1e-20], 0).coef, [1, 0])
    assert_rounds_to(reference.fit(np.diag([1, 1e-20]), [1, 1e-20], 1e-40).coef, [1, 1 / 2])


@pytest.mark.parametrize("shape", [(12, 3), (4, 9)], ids=str)
def test_a_large_mean_that_is_held_exactly_costs_nothing(shape):
    X, y = np.round(4 * gaussian(*shape)), np.arange(shape[0]) % 3
    for function in (
        lambda X, y: reference.fit(X, y, 9, intercept=True).coef,
        lambda X, y: reference.standardized_fit(X, y, 9, intercept=True).coef,
        lambda X, y: reference.loo(X, y, 9, intercept=True),
    ):
        assert_rounds_to(function(X + 1e12, y + 1e12), function(X, y))


def test_large_means_cost_dual_predictions_only_their_own_rounding():
    X, y = np.array([[0.0, 1], [1, 3], [2, 2]]), [1, 2, 7]
    shifted = reference.dual_predict(X + 1e12, y, 0.7, X + 1e12, intercept=True)
    assert_rounds_to(shifted, reference.predict(X, y, 0.7, X, intercept=True))


def test_a_column_that_varies_only_in_its_last_bit_has_no_rank():
    X = 1 + np.array([[0], [2.0**-52], [0]])
    assert reference.fit(X, [0, 1, 0], 0, intercept=True).coef == 0


def test_the_rank_cutoff_grows_gently_with_size():
    X = np.eye(800, 3) * [1, 1e-13, 1e-14]
    assert_rounds_to(reference.degrees_of_freedom(X, 0), 2)


@pytest.mark.parametrize("spread", [1, 1.001, 2.25, 7, 9, 1e6])
def test_reciprocal_factors_multiply_out_to_the_table(spread):
    squares = 3 * np.geomspace(1, spread, 120)
    factors = reciprocal_factors(squares, GRID)
    assert len(factors) == (2 if spread < 8 else 1)
    product = factors[0] if len(factors) == 1 else factors[0] @ factors[1]
    assert np.abs(product * (squares + GRID[:, None]) - 1).max() <= ROUNDING / 4


@with_and_without_intercept
def test_a_long_path_over_several_blocks_matches_refits(intercept):
    X, Y = gaussian(700, 100), gaussian(700, 2)
    path = reference.loo_path(X, Y, GRID, intercept=intercept)
    for step, target in (0, 0), (70, 1):
        case = Case(X, Y[:, target], GRID[step], intercept)
        bounds = case.bound("loo")
        for row in 0, 255, 256, 699:
            others = case.without(row)
            coef, level = others.call(reference.svd)
            bound = bounds[row] + others.bound("predict", X_new=X[[row]])[0]
            assert_within(path[step, row, target], case.y[row] - X[row] @ coef - level, bound)


@with_and_without_intercept
@pytest.mark.parametrize("mean", [0, 5])
@pytest.mark.parametrize("shape", [(300, 20), (60, 60), (20, 300)], ids=str)
def test_ordinary_data_needs_no_svd_of_the_design(shape, mean, intercept, monkeypatch):
    for module in "solvers", "residuals", "paths":
        monkeypatch.setattr(f"ridgecheck.reference.{module}.decompose", refuse)
    X, y = gaussian(*shape) + mean * intercept, np.arange(shape[0])
    assert reference.loo_path(X, y, GRID, intercept=intercept).shape == (len(GRID), len(X))
    assert reference.path(X, y, GRID[::3], intercept=intercept).shape[1:] == X.shape[1:]
    assert reference.fit(X, y, 1e-3, intercept=intercept).coef.shape == X.shape[1:]


def peak_bytes(call):
    tracemalloc.start()
    try:
        call()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("shape", [(4000, 20), (20, 4000)], ids=str)
@pytest.mark.parametrize("design", ["gaussian", "lone rows", "low rank", "large means"])
def test_memory_is_a_small_multiple_of_input_and_output(design, shape, weighted):
    """The larger Gram matrix would be 200 times the input."""
    n, p = shape
    X, y, lams = DESIGNS[design](n, p), np.arange(n) % 5, np.logspace(-12, 3, 100)
    options = {"intercept": True, "sample_weight": np.arange(n) % 7 if weighted else None}
    assert peak_bytes(lambda: reference.fit(X, y, 1e-12, **options)) <= 8 * X.nbytes
    output = 8 * len(lams) * n
    assert (
        peak_bytes(lambda: reference.loo_path(X, y, lams, **options)) <= 8 * X.nbytes + 5 * output
    )


@with_and_without_intercept
@pytest.mark.parametrize("shape", [(4000, 40), (40, 4000)], ids=str)
def test_ordinary_data_is_not_copied(shape, intercept):
    X, y = gaussian(*shape), np.arange(shape[0])
    assert peak_bytes(lambda: reference.fit(X, y, 1, intercept=intercept)) < X.nbytes / 2
    assert peak_bytes(lambda: reference.loo(X, y, 1, intercept=intercept)) < X.nbytes / 2


@pytest.mark.parametrize(
    ("n", "epsilons", "kept"),
    [(2, 15.5, False), (2, 16.5, True), (400, 49, False), (400, 51, True)],
)
def test_the_rank_cutoff_is_where_the_manual_says(n, epsilons, kept):
    X = np.eye(n, 2) * [1, epsilons * np.finfo(float).eps]
    assert (reference.minimum_norm(X, np.ones(n)).coef[1] != 0) == kept
