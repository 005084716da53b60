"""variance(X, y, lam, X_new): z'A⁻¹z for each new row z, centred with the training means."""

from dataclasses import replace

from ridgecheck.arrays import Array
from ridgecheck.bounds.spreads import Spread
from ridgecheck.laws.law import Outcome
from ridgecheck.laws.trial import Trial
from ridgecheck.operations.predict import training_centring
from ridgecheck.operations.uncertainty import THIN, thin, uncertainty
from ridgecheck.problems.arguments import NEW_ROWS, PENALTY


def _uncentred(spread: Spread) -> Array:
    return replace(spread, centred=~spread.centred).estimate()


VARIANCE = uncertainty(
    "variance",
    is_sampling=False,
    slips={
        "The new rows are not centred. Subtract the training means first.": _uncentred,
        THIN: thin,
    },
    code="variance = (X_new @ Vt.T) ** 2 @ (1 / (s * s + lam))",
    known_as=r"\b(var(iances?)?|std|sd|se|uncertainty|standard (errors?|deviations?))\b",
    claimed_as=r"^(\w+_)?(var|variances?|std)$",
    further=(PENALTY, NEW_ROWS),
    probing_order=15,
)


@VARIANCE.law()
def row_by_row(trial: Trial) -> Outcome:
    """A row's variance does not depend on the other new rows."""
    return training_centring(trial)
