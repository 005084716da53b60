"""Any scikit-learn-style class or instance, with no adapter."""

import warnings
from functools import partial
from inspect import isclass, signature
from typing import Any

import numpy as np

from ridgecheck.arrays import Array
from ridgecheck.candidates.candidate import Candidate
from ridgecheck.errors import UsageError
from ridgecheck.operations import FIT
from ridgecheck.problems.examples import plain_examples

PENALTY_NAMES = (
    *("alpha", "lam", "lambda_", "lmbda", "lamb", "l2", "l2_penalty", "ridge", "reg", "reg_lambda"),
    *("regularization", "alphas"),
)


def fit_estimator(
    X: Array,
    y: Array,
    lam: Any,
    X_new: Array | None = None,
    *,
    estimator: Any,
    parameter: str,
    result: str,
    **weights: Array,
) -> Any:
    import copy

    import numpy as np

    setting = {parameter: np.atleast_1d(lam) if parameter.endswith("alphas") else lam}
    if isinstance(estimator, type):
        model = estimator(**setting)
    else:
        model = copy.deepcopy(estimator)
        model.set_params(**setting) if hasattr(model, "set_params") else vars(model).update(setting)
    model.fit(X, y, **weights)
    if result == "predictions":
        predictions = model.predict(X_new)
        return predictions if y.ndim == 1 else predictions.reshape(-1, y.shape[1])
    if result == "alpha_":
        return model.alpha_
    coef = model.coef_.T if result == "coef_.T" else model.coef_
    if y.ndim == 2:  # a single target may have been squeezed out
        coef = coef.reshape(-1, y.shape[1])
    intercept = getattr(model, "intercept_", None)
    return coef, np.zeros(y.shape[1:]) + (0.0 if intercept is None else np.asarray(intercept))


def from_estimator(estimator: Any) -> Candidate:
    """Operations and capabilities are read off the estimator, and off one trial fit."""
    name = estimator.__name__ if isclass(estimator) else type(estimator).__name__
    settings = _settings(estimator)
    found = [key for wanted in PENALTY_NAMES for key in settings if key.split("__")[-1] == wanted]
    if not found:
        raise UsageError(
            f"{name} has no penalty parameter with a usual name ({', '.join(PENALTY_NAMES)}). "
            "Wrap it in a function fit(X, y, lam)."
        )
    call = partial(fit_estimator, estimator=estimator, parameter=found[0])
    example = next(plain_examples(FIT))
    X, y = example.X, example.y

    def trial(y: Array, result: str) -> Any:
        with warnings.catch_warnings(action="ignore"):
            try:
                return call(X, y, 1.0, 0 * X[:1], result=result)
            except Exception as error:
                return error

    fitted, at_origin = trial(y, "coef_"), trial(y, "predictions")
    # Any other exception is the estimator's own fault, and the sweep will report it.
    has_coef = not (isinstance(fitted, AttributeError) and "coef_" in str(fitted))
    if isinstance(fitted, TypeError) and "__init__" in str(fitted):
        raise UsageError(
            f"{name} cannot be made from its penalty alone: {fitted}. Name an instance."
        )
    if not has_coef and not hasattr(estimator, "predict"):
        raise UsageError(f"{name} has neither coef_ nor predict. Wrap it in fit(X, y, lam).")
    level = fitted[1] if isinstance(fitted, tuple) else at_origin
    shifted = not isinstance(level, Exception) and bool(np.any(np.asarray(level)))

    supports, orientation = _capabilities(estimator), "coef_"
    if "multi_target" in supports and has_coef:
        twice = trial(np.column_stack([y, y]), "coef_.T")
        if isinstance(twice, tuple) and np.allclose(twice[0][:, 0], twice[0][:, 1], rtol=0.05):
            orientation = "coef_.T"
    tunes = found[0].endswith("alphas")
    chooses = tunes and settings.get("cv") is None and not isinstance(trial(y, "alpha_"), Exception)
    return Candidate(
        fit=partial(call, result=orientation) if has_coef else None,
        predict=partial(call, result="predictions") if hasattr(estimator, "predict") else None,
        select=partial(call, result="alpha_") if chooses else None,
        intercept="free" if settings.get("fit_intercept", shifted) else "none",
        supports=supports,
        accepts=has_two_rows if tunes else None,
    )


def has_two_rows(X: Array, y: Array) -> bool:
    return len(y) >= 2


def _settings(estimator: Any) -> dict[str, Any]:
    if isclass(estimator):
        return {name: entry.default for name, entry in signature(estimator).parameters.items()}
    return dict(estimator.get_params() if hasattr(estimator, "get_params") else vars(estimator))


def _capabilities(estimator: Any) -> set[str]:
    """Only what the class promises. Sparse input is left out, since estimators answer it with
    an iterative solver, which needs its tolerance declared."""
    kind = estimator if isclass(estimator) else type(estimator)
    supports = {"sample_weight"} & set(signature(estimator.fit).parameters)
    if any(base.__name__ == "MultiOutputMixin" for base in kind.__mro__):
        supports.add("multi_target")
    if kind.__module__.startswith("sklearn."):
        supports |= {"float32", "integer"}
    return supports
