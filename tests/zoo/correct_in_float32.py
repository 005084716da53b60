"""Correct solvers that take float64, work in float32, and return that. None declares it."""

from dataclasses import replace

import numpy as np

from tests.zoo.correct_fits import FITS
from tests.zoo.correct_iterations import ITERATIONS
from tests.zoo.correct_operations import OPERATIONS


def in_float32(function):
    def single(X, y, *arguments, sample_weight=None):
        weights = (
            {} if sample_weight is None else {"sample_weight": sample_weight.astype(np.float32)}
        )
        arguments = [
            each.astype(np.float32) if isinstance(each, np.ndarray) else each for each in arguments
        ]
        result = function(X.astype(np.float32), y.astype(np.float32), *arguments, **weights)
        return (
            tuple(map(np.float32, result))
            if isinstance(result, tuple)
            else np.asarray(result, np.float32)
        )

    return single


def _converted(name, **fields):
    candidate, grade = (FITS | OPERATIONS | ITERATIONS)[name]
    functions = {key: in_float32(function) for key, function in candidate.operations.items()}
    return replace(
        candidate, **functions, supports=set(candidate.supports) & {"multi_target"}, **fields
    ), grade


SINGLES = {
    f"{name}_in_float32": _converted(name)
    for name in (
        *("svd", "plain_qr", "smaller_gram", "smaller_eigh", "primal_cholesky", "primal_inverse"),
        *("primal_pinv", "dual_cholesky", "ones_solve", "ones_lstsq", "sufficient_statistics"),
        *(
            "mean_loss",
            "standardised",
            "gradient_descent",
            "predict_by_inner_products",
            "kernel_by_eigh",
        ),
        *("path_by_eigh", "loo_by_svd", "gcv_by_inverse", "cv_by_refits"),
    )
}
