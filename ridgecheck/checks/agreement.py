"""A candidate's operations agree with each other."""

import numpy as np

from ridgecheck.arrays import Array, norm
from ridgecheck.bounds.canonical import canonical_forms
from ridgecheck.checks.fitting import Fitted, fitted
from ridgecheck.checks.model import (
    RAW_COLUMNS,
    Need,
    Outcome,
    Trial,
    all_of,
    at_most,
    check,
    equal,
)
from ridgecheck.errors import NoVerdict
from ridgecheck.problems.problem import Problem

NO_INTERCEPT = Need(
    lambda declaration, _: declaration.convention.intercept == "none",
    "a kernel may or may not be centred when there is an intercept",
)


def _fit(trial: Trial, **arguments: float) -> Fitted:
    return fitted(trial, trial.problem.recast("fit", **arguments))


def _predicted_by_fit(trial: Trial, training: Problem, raw_rows: Array) -> tuple[Array, float]:
    """What the candidate's own coefficients predict, and how far off that can be."""
    training = training.recast("fit")
    fit, (form,) = (
        fitted(trial, training),
        canonical_forms(training, trial.convention, training.lam),
    )
    rows = form.design.rows(raw_rows)
    level = float(form.design.mean(form.y)) if form.design.free_intercept else 0.0
    reach = norm(rows) + len(rows) ** 0.5 * norm(form.design.column_means)
    error = reach * fit.error + 2**-45 * len(rows) ** 0.5 * float(np.abs(form.y).max())
    return (rows - form.design.column_means) @ fit.b + level, error


def _held_out_by_fit(trial: Trial, fold: Array) -> tuple[Array, float]:
    problem = trial.problem
    training = problem.rows(np.delete(np.arange(len(problem.y)), fold))
    predicted, error = _predicted_by_fit(trial, training, problem.X[fold])
    return problem.y[fold] - predicted, error


@check("predict", uses="fit")
def agrees_with_fit(trial: Trial) -> Outcome:
    """The predictions are X_new b + b0."""
    answer = trial.ask()
    predicted, error = _predicted_by_fit(trial, trial.problem, trial.problem.X_new)
    return equal(answer.value, predicted, answer.error + error)


@check("dual", uses="fit")
def dual_residual(trial: Trial) -> Outcome:
    """y - fitted = lam alpha."""
    alpha, (Z, t, lam, b, error) = trial.ask(), _fit(trial)
    root = trial.form.design.root_weights
    tolerance = lam * alpha.error + root.max() * trial.form.design.raw_norm * error
    return equal(root * (t - Z @ b), lam * alpha.value, tolerance)


@check("dual", uses="fit")
def dual_prediction(trial: Trial) -> Outcome:
    """b = X'alpha, so x b = (X x) alpha for any new row x."""
    alpha, fit, design = trial.ask(), _fit(trial), trial.form.design
    X = design.centre(design.X) if design.free_intercept else design.X
    return equal(fit.b, X.T @ alpha.value, fit.error + norm(design.X) * alpha.error)


@check("kernel", NO_INTERCEPT, RAW_COLUMNS, uses="fit")
def kernel_ridge(trial: Trial) -> Outcome:
    """For any feature map F, the kernel F F' gives the primal fit on F: b = F'alpha."""
    features = trial.problem.X / (norm(trial.problem.X) ** 0.5 or 1.0)
    K = features @ features.T
    alpha = trial.ask(trial.at(trial.form.lam, X=(K + K.T) / 2))
    fit = fitted(trial, trial.at(trial.form.lam, X=features).recast("fit"))
    return equal(fit.b, features.T @ alpha.value, fit.error + norm(features) * alpha.error)


@check("tikhonov", uses="fit")
def ridge_as_tikhonov(trial: Trial) -> Outcome:
    """Gamma = sqrt(lam) I is ridge."""
    lam, p = norm(trial.problem.Gamma) ** 2 or 1.0, trial.problem.X.shape[1]
    ridge = trial.ask(trial.convention.restate(trial.problem.recast("fit", lam=lam)))
    aimed = trial.attempts[-1].problem
    (form,) = canonical_forms(aimed, trial.convention, aimed.lam)
    general = trial.ask(Gamma=form.lam**0.5 * np.eye(p))
    return equal(ridge.value, general.value, ridge.error + general.error)


@check("path", uses="fit")
def one_svd_path(trial: Trial) -> Outcome:
    """Each row of the path is the fit at that lam."""
    path = trial.ask()
    fits = [trial.ask(trial.problem.recast("fit", lam=lam)) for lam in trial.problem.lams.tolist()]
    tolerance = path.error + sum(fit.error for fit in fits)
    return equal(path.value, np.array([fit.value for fit in fits]), tolerance)


@check("loo", uses="fit")
def loo_shortcut(trial: Trial) -> Outcome:
    """Each residual is the one that a refit without that row gives."""
    answer, rows = trial.ask(), np.c_[: len(trial.problem.y)]
    refits = [_held_out_by_fit(trial, row) for row in rows]
    tolerance = answer.error + sum(error for _, error in refits)
    return equal(answer.value, np.concatenate([errors for errors, _ in refits]), tolerance)


@check("gcv", uses="fit df")
def gcv_definition(trial: Trial) -> Outcome:
    """GCV (1 - df/n)^2 = RSS/n."""
    score, df, fit = trial.ask(), trial.ask(trial.problem.recast("df")), _fit(trial)
    n, gcv = len(fit.t), abs(float(score.value))
    spare, residual = 1 - float(df.value) / n, norm(fit.t - fit.Z @ fit.b)
    slack, drift = df.error / n, trial.form.design.raw_norm * fit.error
    tolerance = (gcv + score.error) * slack * (2 * abs(spare) + slack) + score.error * spare**2
    tolerance += drift * (2 * residual + drift) / n
    return equal(score.value * spare**2, residual**2 / n, tolerance)


@check("df", uses="fit")
def hat_matrix(trial: Trial) -> Outcome:
    """df is the sum over rows of how much a fitted value moves with its own response."""
    problem, df = trial.problem, trial.ask()
    if callable(trial.convention.penalty):
        raise NoVerdict("the declared penalty may depend on the response")
    units = np.eye(len(problem.y))
    moves = [_predicted_by_fit(trial, problem.but(y=unit), problem.X[unit > 0]) for unit in units]
    trace = sum(float(move[0]) for move, _ in moves)
    return equal(df.value, trace, df.error + sum(error for _, error in moves))


def _loo_score(trial: Trial, lam: float, weights: Array) -> tuple[float, float]:
    """The root mean square of the candidate's own leave-one-out residuals, and its error."""
    answer = trial.ask(trial.problem.recast("loo", lam=lam))
    shares = np.sqrt(weights / weights.sum())
    return norm(shares * answer.value), answer.error * float(shares.max())


@check("select", uses="loo")
def least_loo_error(trial: Trial) -> Outcome:
    """No penalty on the grid has a smaller leave-one-out error than the one chosen."""
    trial.problem = problem = trial.problem.but(sample_weight=None)
    choice = trial.ask()
    chosen, error = _loo_score(trial, float(choice.value), problem.weights)
    scores = [_loo_score(trial, lam, problem.weights) for lam in problem.lams.tolist()]
    return all_of(*(at_most(chosen, score, 2 * (error + slack)) for score, slack in scores))


@check("cv", uses="loo")
def kfold_pooling(trial: Trial) -> Outcome:
    """With one row to a fold, cross-validation is leave-one-out."""
    problem = trial.problem
    pooled = _pooled(trial, tuple(np.c_[: len(problem.y)]))
    score, error = _loo_score(trial, problem.lam, problem.weights)
    return equal(pooled[0], score * score, pooled[1] + error * (2 * score + error))


@check("cv", uses="fit")
def refits_each_fold(trial: Trial) -> Outcome:
    """The score is the mean squared error of the fits without each fold."""
    folds, weights = trial.problem.folds, trial.problem.weights
    pooled, refits = _pooled(trial, folds), [_held_out_by_fit(trial, fold) for fold in folds]
    shares = np.sqrt(weights[np.concatenate(folds)] / weights.sum())
    score = norm(shares * np.concatenate([errors for errors, _ in refits]))
    error = sum(error for _, error in refits) * float(shares.max())
    return equal(pooled[0], score * score, pooled[1] + error * (2 * score + error))


def _pooled(trial: Trial, folds: tuple[Array, ...]) -> tuple[float, float]:
    answer = trial.ask(folds=folds)
    weights = [trial.problem.weights[fold].sum() for fold in folds] if answer.value.ndim else None
    return float(np.average(answer.value, weights=weights)), answer.error


@check("budget", uses="fit")
def penalty_solves_budget(trial: Trial) -> Outcome:
    """Under a binding budget, b is the ridge fit at the multiplier returned."""
    answer = trial.ask()
    own = float(trial.attempts[-1].reply.values[1].item())
    if trial.problem.gamma == 0 or not float(answer.values[1]) > 2 * answer.errors[1]:
        raise NoVerdict("the budget does not bind at a finite multiplier")
    ridge = trial.ask(trial.problem.recast("fit", lam=own))
    # |db/dlam| <= |b|/lam
    drift = 2 * norm(ridge.value) * answer.errors[1] / float(answer.values[1])
    spread = canonical_forms(trial.problem, trial.convention, None)[0].design.scale_spread
    return equal(answer.value, ridge.value, answer.error + ridge.error + drift * spread)
