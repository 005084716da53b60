"""The usual slips are named, and nothing else is taken for one."""

import numpy as np
import pytest

from ridgecheck import Candidate, check
from tests.zoo.correct_fits import svd
from tests.zoo.faulty import FAULTS

pytestmark = pytest.mark.usefixtures("short_sweep")


def pinv_beside_ones(X, y, lam):
    A = np.c_[X, np.ones(len(X))]
    theta = np.linalg.pinv(A.T @ A + np.diag([lam] * X.shape[1] + [0])) @ (A.T @ y)
    return theta[:-1], theta[-1]


def choosing(divisor):
    def select(X, y, lams):
        Z, t = X - X.mean(axis=0), y - y.mean()
        hats = (Z @ svd(Z, np.eye(len(y)), lam) for lam in lams)
        return lams[np.argmin([np.sum(((t - H @ t) / divisor(H.diagonal())) ** 2) for H in hats])]

    return Candidate(select=select)


SLIPS = FAULTS | {
    "pinv_beside_ones": Candidate(fit=pinv_beside_ones),
    "zeros": Candidate(fit=lambda X, y, lam: 0 * X[0]),
    "centres_only_y": Candidate(fit=lambda X, y, lam: (svd(X, y - y.mean(), lam), y.mean())),
    "refit_accumulates_both": Candidate(
        refit=lambda pairs, lam: svd(*map(np.concatenate, zip(*pairs, strict=True)), lam)
    ),
    "select_by_training_error": choosing(lambda h: 1),
    "select_by_gcv_of_the_slopes": choosing(lambda h: 1 - h.mean()),
    "select_without_the_level": choosing(lambda h: 1 - h),
    "select_by_half_the_leverage": choosing(lambda h: 1 - h / 2),
    "transposed": Candidate(fit=lambda X, y, lam: svd(X, y, lam).T, supports={"multi_target"}),
    "negated": Candidate(fit=lambda X, y, lam: -svd(X, y, lam)),
}


def report_on(name):
    return check(SLIPS[name], profile="quick", only=["matches_oracle", "right_shape"])


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("transposed", "is transposed"),
        ("transposed_when_square", "is transposed"),
        ("column_vector", "axis of length 1"),
        ("negated", "times -1"),
        ("jitter_1e-14", "lam + 1e-14, a hidden jitter"),
        ("kernel_with_jitter", "a hidden jitter"),
        ("relative_jitter_1e-10", "1e-10 times the sum of squares"),
        ("lam_floor_1e-12", "going below 1e-12"),
        ("lam_off_by_1e-9", "lam * (1 + 1e-09)"),
        ("loo_omits_intercept_leverage", "Add 1/n"),
        ("gcv_omits_the_intercept", "leave out the intercept"),
        ("select_by_gcv", "--criterion gcv"),
        ("covariance_from_the_inverse_alone", "--operation posterior"),
        ("variance_of_uncentred_rows", "not centred"),
        ("stream_penalises_each_batch", "again with each batch"),
        ("df_omits_the_intercept", "Add 1"),
        ("pinv_beside_ones", "pinv drops"),
        ("centres_only_y", "centres y but not X"),
        ("refit_accumulates_both", "earlier data still count"),
        ("tuned_keeps_the_last_fit", "fit at the last penalty"),
        ("select_by_training_error", "by the training error"),
        ("select_by_gcv_of_the_slopes", "GCV that leaves out the intercept"),
        ("select_without_the_level", "Add 1/n"),
    ],
)
@pytest.mark.sampled(6)
def test_it_is_named_in_the_first_lines(name, words):
    assert words in "\n".join(str(report_on(name)).split("\n\n")[:2])


@pytest.mark.parametrize(
    "name", ["penalty_added_everywhere", "gcv_counts_columns", "select_by_half_the_leverage"]
)
def test_another_fault_is_given_no_such_name(name):
    assert {each.cause for each in report_on(name).findings} == {""}


def test_zeros_are_not_put_down_to_centring():
    assert "centres y" not in str(report_on("zeros"))
