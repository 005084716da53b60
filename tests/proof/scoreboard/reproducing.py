"""Running a reproduction, so that the page shows what each of its lines really gives."""

import io
import subprocess
import warnings
from contextlib import redirect_stdout
from textwrap import dedent
from typing import Any


def with_output(code: str, language: str) -> list[str]:
    """Each line is one statement, and gets what it prints or raises as a comment."""
    names: dict[str, Any] = {}
    lines = dedent(code).strip().splitlines()
    outputs = [_in_r(line) if language == "r" else _in_python(line, names) for line in lines]
    return [
        f"{line}  # {' '.join(output.split())}" if output else line
        for line, output in zip(lines, outputs, strict=True)
    ]


def _in_python(line: str, names: dict[str, Any]) -> str:
    printed = io.StringIO()
    with redirect_stdout(printed), warnings.catch_warnings(action="ignore"):
        try:
            exec(line, names)
        except (ArithmeticError, ValueError) as error:  # any other is a slip in the reproduction
            return f"{type(error).__name__}: {str(error).splitlines()[0]}"
    return printed.getvalue()


def _in_r(line: str) -> str:
    ended = subprocess.run(["Rscript", "-e", line], capture_output=True, text=True)
    return ended.stdout + ended.stderr.partition("Calls:")[0].partition("Execution halted")[0]
