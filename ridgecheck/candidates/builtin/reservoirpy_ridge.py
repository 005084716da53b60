"""reservoirpy's Ridge readout."""

from typing import Any

from ridgecheck.arrays import Array
from ridgecheck.candidates.candidate import Candidate


def ridge(X: Array, y: Array, lam: float) -> Any:
    from reservoirpy.nodes import Ridge

    node = Ridge(ridge=lam).fit(X, y.reshape(len(y), -1))
    return node.Wout.reshape(-1, *y.shape[1:]), node.bias.reshape(y.shape[1:])


def ridge_on_series(batches: list[tuple[Array, Array]], lam: float) -> Any:
    from reservoirpy.nodes import Ridge

    node = Ridge(ridge=lam)
    node.fit([X for X, _ in batches], [y.reshape(len(y), -1) for _, y in batches])
    targets = batches[0][1].shape[1:]
    return node.Wout.reshape(-1, *targets), node.bias.reshape(targets)


def candidate(name: str) -> Candidate:
    return Candidate(fit=ridge, stream=ridge_on_series, supports={"multi_target", "integer"})
