"""The usual ways to write ridge regression in PyTorch, which has no estimator for it."""

from typing import Any

from ridgecheck.arrays import Array
from ridgecheck.candidates.candidate import Candidate


def solve(X: Array, y: Array, lam: float) -> Any:
    import torch

    A, b = torch.as_tensor(X), torch.as_tensor(y)
    return torch.linalg.solve(A.T @ A + lam * torch.eye(A.shape[1], dtype=A.dtype), A.T @ b)


def lstsq(X: Array, y: Array, lam: float) -> Any:
    import torch

    A, b = torch.as_tensor(X), torch.as_tensor(y)
    stacked = torch.cat([A, lam**0.5 * torch.eye(A.shape[1], dtype=A.dtype)])
    padded = torch.cat([b, b.new_zeros(A.shape[1], *b.shape[1:])])
    return torch.linalg.lstsq(stacked, padded).solution


def candidate(name: str) -> Candidate:
    supports = {"multi_target", "float32"}
    if name == "lstsq":
        return Candidate(fit=lstsq, supports=supports, accuracy="direct")
    return Candidate(fit=solve, supports=supports)
