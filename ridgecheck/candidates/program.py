"""A program in any language, as one long-lived process. docs/languages.md gives the protocol."""

import json
import shlex
import subprocess
import warnings
import weakref
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from ridgecheck.candidates.candidate import Candidate
from ridgecheck.candidates.processes import GRACE_SECONDS
from ridgecheck.errors import UsageError
from ridgecheck.operations import OPERATIONS

PROTOCOL = 1
DECLARED_FIELDS = (
    "intercept",
    "penalty",
    "standardize",
    "criterion",
    "supports",
    "accuracy",
    "precision",
)


class ProgramError(Exception):
    """The program answered with an error."""

    def __init__(self, message: str, is_deliberate: bool) -> None:
        super().__init__(message)
        self.is_deliberate = is_deliberate


class ProgramDied(Exception):
    """The program ended without answering."""

    def __init__(self, status: int) -> None:
        super().__init__(f"the program ended with status {status}")
        self.status = status


class Program:
    def __init__(self, command: list[str]) -> None:
        self.command = command
        try:
            self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        except OSError as error:
            raise UsageError(
                f"Cannot start {command[0]}: {error.strerror}. Check the command."
            ) from None
        weakref.finalize(self, _stop, self._process)

    def ask(self, request: dict[str, Any]) -> dict[str, Any]:
        """Lines that are not replies are the program's own chatter, and are passed on."""
        assert self._process.stdin
        assert self._process.stdout
        with suppress(BrokenPipeError):
            self._process.stdin.write(json.dumps(request, default=_listed).encode() + b"\n")
            self._process.stdin.flush()
        for line in self._process.stdout:
            with suppress(ValueError):
                reply = json.loads(line)
                if isinstance(reply, dict) and reply.keys() & {"result", "error", "operations"}:
                    return reply
            print(line.decode(errors="replace"), end="", flush=True)
        raise ProgramDied(self._process.wait())

    def answer(self, request: dict[str, Any]) -> dict[str, Any]:
        """Its warnings are passed on, and its error is raised."""
        reply = self.ask(request)
        for warning in np.ravel(reply.get("warnings") or []):
            warnings.warn(str(warning), stacklevel=1)
        if "result" not in reply or (reply["result"] is None and reply.get("error")):
            message = str(reply.get("error", "the reply has no result"))
            raise ProgramError(message, reply.get("declined") is True)
        return reply

    def call(self, operation: str, *arguments: Any, **weights: Any) -> Any:
        names, results = OPERATIONS[operation].parameters, OPERATIONS[operation].results
        reply = self.answer(
            {"op": operation, **dict(zip(names, arguments, strict=True)), **weights}
        )
        others = [numbers(reply[name]) for name in results[1:] if reply.get(name) is not None]
        return (numbers(reply["result"]), *others) if others else numbers(reply["result"])


def _stop(process: subprocess.Popen[bytes]) -> None:
    """The end of its input asks a program to finish. One that is busy gets a signal."""
    assert process.stdin
    with suppress(BrokenPipeError):
        process.stdin.close()
    for stop in (process.terminate, process.kill):
        with suppress(subprocess.TimeoutExpired):
            process.wait(GRACE_SECONDS / 6)
        stop()
    with process:
        pass  # closes the pipes and reaps the process


def _listed(values: Any) -> Any:
    return values.tolist()


def numbers(value: Any) -> Any:
    """Strings carry what JSON numbers cannot: hexadecimal floats, NaN and infinity."""
    if isinstance(value, list):
        return [numbers(entry) for entry in value]
    if isinstance(value, str):
        with suppress(ValueError):
            return float.fromhex(value) if "x" in value.lower() else float(value)
    return value


def split_command(command: str) -> list[str]:
    try:
        words = shlex.split(command)
    except ValueError as error:
        raise UsageError(f"Cannot read the command {command!r}: {error}.") from None
    if not words:
        raise UsageError('The command is empty. Write, for example, --exec "./my_solver".')
    return words


def described(command: list[str]) -> tuple[Program, dict[str, Any]]:
    program = Program(command)
    try:
        return program, program.ask({"op": "describe", "protocol": PROTOCOL})
    except ProgramDied as error:
        raise UsageError(f"{command[0]} did not describe itself: {error}.") from None


def from_program(program: Program, reply: dict[str, Any]) -> Candidate:
    """`reply` is its description of itself."""
    command = program.command
    operations = reply.get("operations")
    if not isinstance(operations, list) or not all(name in OPERATIONS for name in operations):
        raise UsageError(
            f"{command[0]} did not describe itself: "
            + str(reply.get("error", 'its first reply must be like {"operations": ["fit"]}.'))
        )
    fields = {name: reply[name] for name in DECLARED_FIELDS if reply.get(name) is not None}
    if unsendable := {"sparse", "float32", "integer"}.intersection(fields.get("supports", ())):
        raise UsageError(f"The protocol sends dense float64 only. Drop {unsendable} from supports.")
    fields |= {name: partial(program.call, name) for name in operations}
    return Candidate(**fields)
