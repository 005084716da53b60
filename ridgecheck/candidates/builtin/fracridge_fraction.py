"""fracridge's fit at a fraction of the least-squares norm."""

from typing import Any

from ridgecheck.arrays import Array
from ridgecheck.candidates.candidate import Candidate

# fracridge states no tolerance. Its interpolation can be off by 5%, and the bounds that follow
# from this one leave room for that; under a much looser one no value could be judged.
TOLERANCE = 1e-3


def fraction(X: Array, y: Array, share: float) -> Any:
    from fracridge import fracridge

    # jit=False takes the SVD from SciPy, which spares each process a compilation.
    return fracridge(X, y, fracs=share, jit=False)[0]


def candidate(name: str) -> Candidate:
    return Candidate(fraction=fraction, supports={"multi_target"}, accuracy=TOLERANCE)
