"""fracridge's fit at a fraction of the least-squares norm."""

from typing import Any

from ridgecheck.arrays import Array
from ridgecheck.candidates.candidate import Candidate

# fracridge interpolates linearly between penalties that are this factor apart. The norm falls
# no faster than 1/lam, whose chord is off by at most the tolerance.
GRID_RATIO = 10**0.2
TOLERANCE = (GRID_RATIO - 1) ** 2 / (4 * GRID_RATIO)


def fraction(X: Array, y: Array, share: float) -> Any:
    from fracridge import fracridge

    # jit=False takes the SVD from SciPy, which spares each process a compilation.
    return fracridge(X, y, fracs=share, jit=False)[0]


def candidate(name: str) -> Candidate:
    return Candidate(fraction=fraction, supports={"multi_target"}, accuracy=TOLERANCE)
