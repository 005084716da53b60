"""Numbers and arrays as text that reads back exactly."""

import re
from typing import Any

import numpy as np


def literal(value: Any) -> str:
    """Nested lists, with whole numbers written as integers."""
    if isinstance(value, np.ndarray | np.generic):
        # float32 is printed at its own, shorter, round-trip length.
        value = value.astype(str).astype(float) if value.dtype == np.float32 else value
        return literal(value.tolist())
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(literal, value))}]"
    if isinstance(value, float) and abs(value) >= 1e6:
        short = np.format_float_scientific(value, trim="-", exp_digits=1).replace("+", "")
        return min(short, repr(value).removesuffix(".0"), key=len)
    return re.sub(r"e-0", "e-", repr(value).removesuffix(".0"))
