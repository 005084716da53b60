"""Work on the user's matrix is done once, though many problems are posed on it."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Any, NamedTuple, TypeVar, TypeVarTuple

import numpy as np

from ridgecheck.arrays import Array

Subject = TypeVar("Subject")
Result = TypeVar("Result")
Options = TypeVarTuple("Options")


class _Store(NamedTuple):
    subjects: set[int]  # by identity, which holds since the results keep them alive
    results: dict[Hashable, Any]


_STORE: ContextVar[_Store | None] = ContextVar("store", default=None)


@contextmanager
def reusing_work_on(subject: object) -> Iterator[None]:
    """Meanwhile nothing may change the subject, or what `reused` functions make of it."""
    token = _STORE.set(None if subject is None else _Store({id(subject)}, {}))
    try:
        yield
    finally:
        _STORE.reset(token)


def reused(
    function: Callable[[Subject, *Options], Result],
) -> Callable[[Subject, *Options], Result]:
    """Remembers results whose first argument is that subject, or an earlier such result."""

    @wraps(function)
    def remembering(subject: Subject, *options: *Options) -> Result:
        store = _STORE.get()
        if not (
            store
            and id(subject) in store.subjects
            and all(isinstance(each, Hashable) for each in options)
        ):
            return function(subject, *options)
        if (key := (function, id(subject), options)) not in store.results:
            store.results[key] = function(subject, *options)
            store.subjects.add(id(store.results[key]))
        result: Result = store.results[key]
        return result

    return remembering


@reused
def in_float64(values: Array) -> Array:
    return np.asarray(values, dtype=float)
