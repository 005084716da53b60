"""The intercept, weights, units and the meaning of lam."""

import numpy as np

from properties.cases import Case, on_every_shape
from properties.rational import equal, exact, identity, solve
from properties.tolerances import ROUNDING, assert_rounds_to, assert_within, squared
from ridgecheck import reference
from ridgecheck.oracle import slow


@on_every_shape(intercept=True)
def test_intercept_recovery(case):
    """Centring equals an unpenalised column of ones, and b0 = mean(y) - mean(X)·b."""
    rows = case.root[:, None] * exact(np.column_stack([case.X, np.ones(case.n)]))
    penalty = exact(np.diag([case.lam] * case.p + [0]))
    solution = solve(rows.T @ rows + penalty, rows.T @ (case.root * exact(case.y)))
    slopes, level = solution[:-1], solution[-1]
    assert equal(slopes, case.b)
    assert level == case.mean(case.y) - case.mean(case.X) @ case.b
    case.assert_is_the_fit(slopes)
    assert_within(case.call(reference.fit).intercept, level, case.bound("fit", result=1))


def test_penalized_intercept_is_another_problem():
    """Witness: a penalised column of ones shrinks the level of a constant response."""
    x, y = np.array([[-1.0], [1.0]]), [3, 3]
    assert_rounds_to(reference.fit(x, y, 1, intercept=True).intercept, 3)
    assert_rounds_to(reference.fit(np.column_stack([x, [1, 1]]), y, 1).coef, [0, 2])


@on_every_shape(intercept=True)
def test_constant_column_adds_nothing_to_a_free_intercept(case):
    padded = case.but(X=np.column_stack([case.X, np.full(case.n, np.abs(case.X).max())]))
    padded.assert_is_the_fit(np.append(case.b, 0))


@on_every_shape(intercept=True)
def test_training_centring(case):
    """A prediction is mean(y) + (x - mean(X))·b, with the means of the training rows."""
    rows = case.new_rows()
    claimed = case.mean(case.y) + (exact(rows) - case.mean(case.X)) @ case.b
    for predict in reference.predict, slow.predict:
        assert_within(case.call(predict, rows), claimed, case.bound("predict", X_new=rows))


@on_every_shape()
def test_penalty_conventions(case):
    """RSS/n + rho |b|² is lam = n rho, and RSS + alpha² |b|² is lam = alpha²."""
    total, rho = exact(case.weights).sum(), case.lam / case.weights.sum()
    mean_loss = solve(
        case.Z.T @ case.Z / total + exact(rho) * identity(case.p), case.Z.T @ case.t / total
    )
    case.but(lam=reference.lam_from_mean_loss(rho, case.weights.sum())).assert_is_the_fit(mean_loss)
    assert reference.lam_from_damping(np.sqrt(case.lam)) == case.lam


@on_every_shape()
def test_standardized_penalty(case):
    """Ridge on columns divided by s penalises sum (s_j b_j)² in raw units."""
    lam = float(case.weights.sum() * 10 ** case.rng.uniform(-6, 2))
    scale = reference.learn_scaler(case.X, sample_weight=case.sample_weight).scale
    claimed = solve(case.Z.T @ case.Z + exact(lam) * np.diag(exact(scale) ** 2), case.Z.T @ case.t)
    coef = case.but(lam=lam).call(reference.standardized_fit).coef
    standardized = case.but(X=case.X / scale, lam=lam)
    assert_within(coef * scale, claimed * exact(scale), 2 * standardized.coef_bound)


@on_every_shape(intercept=True)
def test_standardized_columns_have_mean_zero_and_variance_one(case):
    """A column with no spread is left at its own scale."""
    shift, scale = reference.learn_scaler(case.X, sample_weight=case.sample_weight)
    variances = (case.Z * case.Z).sum(axis=0) / exact(case.weights).sum()
    bounds = ROUNDING * np.sqrt(np.average(case.X**2, axis=0, weights=case.weights))
    assert_within(shift, case.mean(case.X), bounds)
    assert_within(exact(scale) ** 2, np.where(variances == 0, 1, variances), squared(scale, bounds))


@on_every_shape()
def test_linear_in_response(case):
    """b(y + c z) = b(y) + c b(z)."""
    other = case.but(y=case.rng.standard_normal(case.n))
    assert equal(case.but(y=exact(case.y) - 3 * exact(other.y)).b, case.b - 3 * other.b)


@on_every_shape()
def test_equivariance_under_reordering(case):
    """The order of the rows is immaterial, and the coefficients follow their columns."""
    rows, columns = case.rng.permutation(case.n), case.rng.permutation(case.p)
    X, y, weights = case.X[rows][:, columns], case.y[rows], case.weights[rows]
    assert equal(case.but(X=X, y=y, sample_weight=weights).b, case.b[columns])


@on_every_shape()
def test_equivariance_under_rotation(case):
    """Turning the features turns b; turning the rows of Z and t changes nothing."""
    turn, mixing = case.reflection(case.p), case.reflection(case.n)
    assert equal(turn @ case.but(X=exact(case.X) @ turn).b, case.b)
    assert equal(Case(mixing @ case.Z, mixing @ case.t, case.lam).b, case.b)


@on_every_shape()
def test_equivariance_under_rescaling(case):
    """(c X, c² lam) gives b/c."""
    factor = exact(10 ** case.rng.uniform(-12, 12))
    assert equal(
        factor * case.but(X=factor * exact(case.X), lam=factor**2 * case.penalty).b, case.b
    )


@on_every_shape(intercept=True)
def test_equivariance_under_shifts(case):
    """A free intercept absorbs a shift of y or of any column."""
    assert equal(
        case.but(X=exact(case.X) + exact(case.new_rows()[0]), y=exact(case.y) + 5).b, case.b
    )


@on_every_shape(weights="none")
def test_weights_as_repeats(case):
    """An integer weight repeats a row, and zero drops it."""
    counts = case.rng.integers(0, 3, case.n) ** 2
    counts[case.rng.integers(case.n)] = 1
    repeated = case.but(X=case.X.repeat(counts, axis=0), y=case.y.repeat(counts))
    assert equal(case.but(sample_weight=counts.astype(float)).b, repeated.b)
