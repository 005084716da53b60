"""The child process in which a candidate runs. `IsolatedSolver` is its other end."""

import faulthandler
import os
import resource
import signal
import sys
from dataclasses import replace
from multiprocessing.connection import Connection
from typing import Any

from ridgecheck.candidates.local import LocalSolver
from ridgecheck.errors import UsageError
from ridgecheck.lifetime import when_parent_dies


def serve(connection: Connection) -> None:
    try:
        solver = LocalSolver(connection.recv())
    except UsageError as error:
        connection.send(error)
        return
    declaration = solver.declaration
    penalty, accepts = declaration.convention.penalty, declaration.accepts
    # The user's functions stay here; `bool` marks their places for the other end.
    convention = replace(declaration.convention, penalty=_placeholder(penalty))
    connection.send(replace(declaration, convention=convention, accepts=_placeholder(accepts)))
    methods: dict[str, Any] = {"call": solver.call, "penalty": penalty, "accepts": accepts}
    while True:
        method, calls = connection.recv()
        os.ftruncate(1, 0)  # only recent output is ever shown
        for arguments in calls:
            try:
                connection.send(methods[method](*arguments))
            except (UsageError, ArithmeticError) as error:
                connection.send(error)


def _placeholder(field: Any) -> Any:
    return bool if callable(field) else field


if __name__ == "__main__":
    faulthandler.enable(all_threads=False)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    when_parent_dies(lambda: os.killpg(0, signal.SIGKILL))
    descriptor = int(sys.argv.pop())
    os.set_inheritable(descriptor, False)
    serve(Connection(descriptor))
