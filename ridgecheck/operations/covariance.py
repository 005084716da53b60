"""covariance(X, y, lam): the sampling covariance of the slopes, A⁻¹Z'ZA⁻¹."""

from ridgecheck.arrays import norm
from ridgecheck.laws.law import Outcome, equal
from ridgecheck.laws.trial import Trial
from ridgecheck.operations.uncertainty import beside_the_curvature, the_other_matrix, uncertainty
from ridgecheck.problems.arguments import PENALTY

COVARIANCE = uncertainty(
    "covariance",
    is_sampling=True,
    slips={
        "It uses inv(X'X + lam I) alone, which is the posterior covariance and too large for a "
        "standard error. With A = X'X + lam I, use inv(A) @ X'X @ inv(A); or, if the posterior is "
        "meant, pass --operation posterior.": the_other_matrix
    },
    code="covariance = (Vt.T * (s / (s * s + lam)) ** 2) @ Vt",
    known_as=r"\b(v?cov\w*|ses?|std ?err\w*|standard errors?|sandwich|var(iances?)?)\b",
    claimed_as=r"^(b?ses?|std_?err\w*|standard_errors?|vcov|cov_params|(coef|beta)_(se|cov\w*))_?$",
    further=(PENALTY,),
    probing_order=13,
)


@COVARIANCE.law()
def sandwich(trial: Trial) -> Outcome:
    """A C A = X'X, where A = X'X + lam I."""
    C, error, gram, A = beside_the_curvature(trial)
    return equal(A @ C @ A, gram, norm(A) ** 2 * error)
