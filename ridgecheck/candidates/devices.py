"""Array libraries that work on a GPU, or in the background. None of them is ever imported here."""

import sys
from typing import Any


def wait_for(result: Any) -> None:
    """A call may return before its work is done, and would then seem faster than it is."""
    for part in result if isinstance(result, tuple | list) else (result,):
        if hasattr(part, "block_until_ready"):
            part.block_until_ready()
    if (torch := sys.modules.get("torch")) and torch.cuda.is_initialized():
        torch.cuda.synchronize()
    if cupy := sys.modules.get("cupy"):
        cupy.cuda.get_current_stream().synchronize()


def uses_accelerator() -> bool:
    torch, jax = sys.modules.get("torch"), sys.modules.get("jax")
    return bool(
        "cupy" in sys.modules
        or (torch and torch.cuda.is_initialized())
        or (jax and jax.default_backend() != "cpu")
    )
