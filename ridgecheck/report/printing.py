"""What a report prints in full, and how it names a target."""

import shlex
from pathlib import Path

import numpy as np

from ridgecheck.candidates.loading import Target
from ridgecheck.candidates.sources import command_line_name
from ridgecheck.judge import Miss


def worst_entry(miss: Miss) -> tuple[list[int], float, float]:
    """For a result too long to print: the index, the value returned and the exact value."""
    got, exact = miss.comparison.got, miss.comparison.quantity.exact
    index = np.unravel_index(np.nan_to_num(np.abs(got - exact), nan=np.inf).argmax(), exact.shape)
    return list(map(int, index)), float(got[index]), float(exact[index])


def target_words(target: Target) -> str:
    """The target as it is written on a command line; "" if it is an object that has no such
    name."""
    if not (
        name := target.subject
        if isinstance(target.subject, str)
        else command_line_name(target.subject)
    ):
        return ""
    words = ["--exec", name] if target.is_command else [name.removeprefix(f"{Path.cwd()}/")]
    for name, value in target.given.items():
        words += ["--with", f"{name}={value!r}"]
    return shlex.join(words + ["--device", str(target.device)] * bool(target.device))
