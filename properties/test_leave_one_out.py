"""Leave-one-out without refitting, and generalised cross-validation."""

import numpy as np

from properties.cases import Case, on_every_shape
from properties.rational import determinant, equal, exact, inverse, rounded, size, solve
from properties.tolerances import ROUNDING, assert_rounds_to, assert_within
from ridgecheck import reference
from ridgecheck.bounds.grades import Grade
from ridgecheck.oracle import slow


def refitted_residuals(case):
    predictions = [case.without(row).predictions(case.X[row]) for row in range(case.n)]
    return exact(case.y) - np.array(predictions)


def gcv_of(case):
    return case.rss(case.b) / case.n / (1 - case.H.trace() / case.n) ** 2


@on_every_shape(least_rows=2)
def test_leverage_below_one(case):
    """0 <= h_ii < 1."""
    assert all(0 <= leverage < 1 for leverage in case.H.diagonal())
    computed = reference.leverages(case.X, case.lam, **case.options)
    assert_within(computed, case.H.diagonal(), np.full(case.n, case.hat_bound))


@on_every_shape(intercept=False)
def test_sherman_morrison(case):
    """(A - zz')⁻¹ = A⁻¹ + A⁻¹zz'A⁻¹/(1 - h), and det(A - zz') = det(A) (1 - h)."""
    row = case.rng.integers(case.n)
    z, leverage = case.Z[row], case.H[row, row]
    downdated, reach = case.A - np.outer(z, z), solve(case.A, z)
    assert equal(inverse(downdated), inverse(case.A) + np.outer(reach, reach) / (1 - leverage))
    ratio = determinant(downdated) / determinant(case.A)
    assert ratio == 1 - leverage
    computed = reference.leverages(case.X, case.lam, **case.options)[row]
    assert_within(computed, 1 - ratio, case.hat_bound)


@on_every_shape(least_rows=2, share=1 / 8)
def test_loo_shortcut(case):
    """e_i/(1 - h_ii) is the residual of the fit without row i."""
    refitted = refitted_residuals(case)
    assert equal((exact(case.y) - case.predictions(case.X)) / (1 - case.H.diagonal()), refitted)
    stable, textbook = case.bound("loo", [Grade.STABLE, Grade.TEXTBOOK])
    for residuals in reference.loo, reference.loo_refits, slow.loo:
        assert_within(case.call(residuals), refitted, stable)
    if textbook.max() < np.inf:  # Otherwise a leverage may round to 1.
        assert_within(case.call(reference.loo_shortcut), refitted, textbook)


def test_loo_shortcut_cancels_where_the_spectral_form_does_not():
    """Witness: on a wide design with a tiny lam, every e_i and 1 - h_ii is nearly 0."""
    case = Case(
        np.array([[1.0, 0, 2, 1], [0, 1, 1, 3], [2, 2, 0, 1]]), np.array([1.0, 2, 4]), 1e-12, True
    )
    assert_rounds_to(case.call(reference.loo), refitted_residuals(case))
    assert size(case.call(reference.loo_shortcut) - rounded(refitted_residuals(case))) > 1e-6


@on_every_shape(whole=True, intercept=False, weights="none", least_rows=2)
def test_loo_generalized_penalty(case):
    """The shortcut holds for any semi-definite penalty; h_ii = 1 only if the refit is singular."""
    unit = np.abs(case.X).max() or 1
    Gamma = unit * case.rng.integers(-1, 2, (case.p, case.p)) * (np.arange(case.p) > 0)
    system = case.Z.T @ case.Z + exact(Gamma).T @ exact(Gamma)
    if determinant(system) == 0:
        assert not reference.tikhonov_is_unique(case.X, Gamma)
        return
    row = case.rng.integers(case.n)
    z, others = case.Z[row], case.without(row)
    leverage, error = z @ solve(system, z), case.t[row] - z @ solve(system, case.Z.T @ case.t)
    assert reference.tikhonov_is_unique(others.X, Gamma) == (leverage != 1)
    if leverage != 1:
        refit = exact(reference.tikhonov(others.X, others.y, Gamma).coef)
        bound = size(z) * others.bound("tikhonov", Gamma=Gamma)
        assert_within(case.t[row] - z @ refit, error / (1 - leverage), bound)


@on_every_shape(intercept=True, weights="none", least_rows=2)
def test_loo_generalized_penalty_covers_a_free_intercept(case):
    """An unpenalised column of ones adds 1/n to each leverage of the centred design."""
    leverages = (case.Z @ solve(case.A, case.Z.T)).diagonal() + exact(1) / case.n
    claimed = (case.t - case.Z @ case.b) / (1 - leverages)
    assert_within(case.call(reference.loo), claimed, case.bound("loo"))


def test_loo_precentring_fails():
    """Witness: centred once, a row takes part in its own prediction through the means."""
    x, y = np.array([[0.0], [1], [2]]), np.array([0.0, 0, 3])
    assert_rounds_to(reference.loo(x, y, 1, intercept=True), [0, -3 / 2, 3])
    assert_rounds_to(reference.loo(x - x.mean(), y - y.mean(), 1), [0, -1, 3 / 2])


@on_every_shape(weights="positive", least_rows=2)
def test_gcv_definition(case):
    """GCV is the leave-one-out MSE with each leverage replaced by their mean, df/n."""
    averaged = (case.t - case.Z @ case.b) / (1 - case.H.trace() / case.n)
    for gcv in reference.gcv, slow.gcv:
        assert_within(case.call(gcv), averaged @ averaged / case.n, case.bound("gcv"))


@on_every_shape(weights="none")
def test_gcv_definition_is_leave_one_out_at_equal_leverages(case):
    """The cyclic shifts of one row all have the same leverage."""
    row = np.resize(case.X[0], case.p + 1)
    X = np.array([np.roll(row, shift) for shift in range(len(row))])
    cyclic = case.but(X=X, y=np.resize(case.y, len(row)))
    residuals = refitted_residuals(cyclic)
    assert_within(cyclic.call(reference.gcv), residuals @ residuals / cyclic.n, cyclic.bound("gcv"))


@on_every_shape(weights="positive", least_rows=2)
def test_gcv_definition_for_many_targets(case):
    """The Frobenius form is the sum over targets."""
    other = case.but(y=size(case.y) * case.rng.standard_normal(case.n))
    both = case.but(y=np.column_stack([case.y, other.y]))
    bound = case.bound("gcv") + other.bound("gcv")
    assert_within(both.call(reference.gcv), gcv_of(case) + gcv_of(other), bound)


@on_every_shape(intercept=False, weights="none")
def test_gcv_rotation_invariance(case):
    """(Q X, Q y) has the same GCV."""
    turn = case.reflection(case.n)
    assert gcv_of(case.but(X=turn @ exact(case.X), y=turn @ exact(case.y))) == gcv_of(case)


def test_gcv_rotation_invariance_is_not_shared_by_leave_one_out():
    """Witness: turning two rows by 45 degrees evens out their leverages."""
    X, y = np.array([[1.0], [0]]), np.array([1.0, 0])
    rotation = np.array([[1, -1], [1, 1]]) / np.sqrt(2)
    assert_rounds_to(np.mean(reference.loo(X, y, 1) ** 2), 1 / 2)
    assert_rounds_to(np.mean(reference.loo(rotation @ X, rotation @ y, 1) ** 2), 2 / 9)
    assert_rounds_to(reference.gcv(X, y, 1), 2 / 9)


@on_every_shape(weights="positive", least_rows=2, share=1 / 8)
def test_selection_takes_the_least_score(case):
    """Each choice is the best on the grid, or ties with it to within the two scores' bounds."""
    grid = [case.but(lam=case.lam * factor) for factor in (1, 1e-2, 1e2)]
    lams = [step.lam for step in grid]

    def loo_score(step):
        score = size(step.root * refitted_residuals(step))
        return score, np.linalg.norm(np.sqrt(step.weights) * step.bound("loo")) + ROUNDING * score

    def gcv_score(step):
        return size(gcv_of(step)), step.bound("gcv")

    for select, score in (reference.select_by_loo, loo_score), (reference.select_by_gcv, gcv_score):
        scores, bounds = np.transpose([score(step) for step in grid])
        chosen = lams.index(select(case.X, case.y, lams, **case.options))
        assert scores[chosen] - bounds[chosen] <= (scores + bounds).min()
