"""The array type used throughout."""

from typing import Any, TypeAlias

from numpy.typing import NDArray

# Inputs come as float64, float32 or integers, so the element type is left open.
Array: TypeAlias = NDArray[Any]
