"""Code in R, served by worker.R. A bare function is then read as a Python one would be."""

import re
import shutil
from inspect import Parameter, Signature
from keyword import iskeyword
from pathlib import Path
from typing import Any

import numpy as np

from ridgecheck.candidates.candidate import Candidate
from ridgecheck.candidates.program import Program, described, from_program, numbers
from ridgecheck.errors import UsageError

WORKER = Path(__file__).with_name("worker.R")


class RFunction:
    """A named list comes back as a dict, and any other list as a tuple."""

    def __init__(self, program: Program, name: str, description: dict[str, Any]) -> None:
        self._program, self.__name__ = program, _identifier(name)
        self.source_text = "\n".join(description["source"])
        self._names = {_identifier(each): each for each in description["parameters"]}
        parameters: list[Parameter] = []
        by_name = False
        for ours, theirs in self._names.items():
            is_required = theirs in description["required"]
            # R lets a required parameter follow an optional one.
            by_name |= is_required and any(each.default is None for each in parameters)
            kind = Parameter.KEYWORD_ONLY if by_name else Parameter.POSITIONAL_OR_KEYWORD
            parameters.append(
                Parameter(ours, kind, default=Parameter.empty if is_required else None)
            )
        self.__signature__ = Signature(parameters)

    def __call__(self, *positional: Any, **named: Any) -> Any:
        given = self.__signature__.bind(*positional, **named).arguments
        arguments = {self._names[name]: value for name, value in given.items() if value is not None}
        folds = [name for name, value in arguments.items() if _is_folds(value)]
        request = {"op": "call", "arguments": arguments, "folds": folds}
        return _decoded(self._program.answer(request)["result"])


def _is_folds(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(each, np.ndarray) for each in value)


def _identifier(name: str) -> str:
    name = re.sub(r"\W", "_", name)
    return name + "_" * iskeyword(name)


def _decoded(value: Any) -> Any:
    if not isinstance(value, dict):
        return None
    if "numbers" in value:
        return np.reshape(numbers(value["numbers"]), value["dim"], order="F")
    parts, names = map(_decoded, value["parts"]), value["names"]
    if not any(names):
        return tuple(parts)
    return {name or at: part for at, (name, part) in enumerate(zip(names, parts, strict=True))}


def from_r(script: Path | str, name: str) -> Candidate | RFunction:
    if shutil.which("Rscript") is None:
        raise UsageError(
            "R is not installed. On Debian or Ubuntu: "
            "apt-get install r-base-core r-cran-jsonlite r-cran-glmnet r-cran-mass"
        )
    # Not --vanilla, which would skip the files that say where the user's libraries are.
    command = ["Rscript", "--no-save", "--no-restore", str(WORKER), str(script), name]
    program, reply = described(command)
    return (
        RFunction(program, name, reply) if "parameters" in reply else from_program(program, reply)
    )
