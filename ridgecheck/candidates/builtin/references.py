"""ridgecheck's own solvers, judged like any other."""

from functools import partial
from typing import Any

from ridgecheck.arrays import Array
from ridgecheck.candidates.candidate import Candidate

FORMULAS = {
    "fit": "fit",
    "predict": "predict",
    "dual": "dual_coefficients",
    "kernel": "kernel_ridge",
    "tikhonov": "tikhonov",
    "path": "path",
    "loo": "loo",
    "gcv": "gcv",
    "df": "degrees_of_freedom",
    "select": "select_by_loo",
    "cv": "cross_validate",
    "budget": "budget",
}


def call_reference(X: Array, y: Array, *arguments: Any, formula: str, **weights: Array) -> Any:
    from ridgecheck import reference

    options = weights if formula == "kernel_ridge" else {"intercept": True, **weights}
    data = [X] if formula == "degrees_of_freedom" else [X, y]
    result = getattr(reference, formula)(*data, *arguments, **options)
    if formula == "budget":
        return result.coef, result.lam
    return result.pooled if formula == "cross_validate" else result


def candidate(name: str) -> Candidate:
    formulas = {"all": FORMULAS, "loo_path": {"loo": "loo"}}.get(name, {"fit": name})
    operations: dict[str, Any] = {
        operation: partial(call_reference, formula=formula)
        for operation, formula in formulas.items()
    }
    supports = {"sample_weight", "multi_target", "float32", "integer"}
    return Candidate(
        **operations,
        intercept="free",
        supports=supports | ({"zero_lam"} if name in ("svd", "fit", "all") else set()),
        accuracy="textbook" if name in ("primal", "dual") else "stable",
    )
