"""Working out what a candidate leaves unsaid, from its signatures."""

import re
import sys
import warnings
from copy import copy
from functools import partial
from inspect import signature
from typing import Any

import numpy as np

from ridgecheck.bounds.rounding import PRECISIONS
from ridgecheck.candidates.candidate import Candidate, Function
from ridgecheck.candidates.loading import Target
from ridgecheck.candidates.r_code import RFunction
from ridgecheck.candidates.solver import Declaration
from ridgecheck.candidates.sources import program_behind, read_source, source_of
from ridgecheck.conventions import Convention
from ridgecheck.errors import UsageError
from ridgecheck.formulas import Formula
from ridgecheck.operations import OPERATIONS, Operation
from ridgecheck.reading.reading import Reading
from ridgecheck.reading.sites import source_text


def declare(
    candidate: Candidate, target: Target, subject: Any, reading: Reading | None
) -> Declaration:
    """All that can be known without calling the candidate."""
    supports, functions = (
        {},
        {OPERATIONS[name]: call for name, call in candidate.operations.items()},
    )
    for operation, function in functions.items():
        weights = {"sample_weight"} if _takes_weights(operation, function, candidate) else set()
        offered = set(candidate.supports) - {"sample_weight"} | weights
        supports[operation] = operation.capabilities & offered
    if idle := set(candidate.supports) - {"sample_weight"}.union(*supports.values()):
        raise UsageError(
            f"{' and '.join(map(str, supports))} cannot take {', '.join(sorted(idle))}, so it "
            "would go "
            "unchecked. Drop it from supports; docs/candidates.md lists what each operation takes."
        )
    weighted = any("sample_weight" in offered for offered in supports.values())
    if "sample_weight" in candidate.supports and not weighted:
        raise UsageError(
            'supports has "sample_weight", but no operation takes that keyword. '
            "Add sample_weight=None to the signature."
        )
    accuracy, penalty, accepts = candidate.accuracy, candidate.penalty, candidate.accepts
    if callable(penalty) and not isinstance(penalty, Formula):
        penalty = partial(
            _consult, "penalty(lam, X, y, w)", penalty, partial(np.array, dtype=float)
        )
    return Declaration(
        name=candidate.name or target.name,
        supports=supports,
        convention=Convention(
            candidate.intercept or "none", penalty, candidate.standardize, candidate.criterion
        ),
        accuracy=accuracy if isinstance(accuracy, str) else float(accuracy),
        accepts=accepts and partial(_consult, "accepts(X, y)", accepts, bool),
        sources={
            each: read_source(each, reading, subject, target)
            if reading
            else source_of(each.name, call, target)
            for each, call in functions.items()
        },
        reading=reading,
        is_program=isinstance(subject, RFunction) or any(map(program_behind, functions.values())),
        compiles_each_shape=any(map(_uses_jax, [subject] if reading else functions.values())),
        infer_intercept=candidate.intercept is None,
        precision=PRECISIONS.get(str(candidate.precision)),
    )


def _uses_jax(code: Any) -> bool:
    """By its text and its type, since a verdict may not depend on the clock."""
    is_loaded = "jax" in sys.modules
    return is_loaded and bool(
        re.search(r"^jax|\b(jax|jnp)\.", type(code).__module__ + source_text(code))
    )


def _consult(name: str, function: Function, convert: Function, *arguments: Any) -> Any:
    """Call a declared function on copies. A fault in it is the declaration's, not the solver's."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return convert(function(*map(copy, arguments)))
    except Exception as error:
        if isinstance(error, ArithmeticError) and name.startswith("penalty"):
            raise
        raise UsageError(f"The candidate's {name} raised {error!r}. Mend that function.") from None


def _takes_weights(operation: Operation, function: Function, candidate: Candidate) -> bool:
    """Also refuses a signature that cannot take the operation's arguments."""
    declared = "sample_weight" in candidate.supports
    try:
        parameters = signature(function)
    except ValueError:  # compiled code need not tell
        return declared
    arguments = operation.parameters
    try:
        parameters.bind(*arguments)
    except TypeError as error:
        raise UsageError(
            f"{operation} must be callable as {operation}({', '.join(arguments)}), but its "
            f"signature is {parameters}: {error}. Give other parameters defaults, or wrap it."
        ) from None
    try:
        parameters.bind(*arguments, sample_weight=None)
    except TypeError:
        return False
    return declared or "sample_weight" in parameters.parameters
