"""The capabilities that a name, an annotation, a docstring, a demand for a 2-D y or an estimator's
tags promise."""

import inspect
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from ridgecheck.arrays import Array, norm
from ridgecheck.reading.answers import Answer
from ridgecheck.reading.calls import DESIGN, RESPONSE, WEIGHT_MATRIX, WEIGHTS, Call
from ridgecheck.reading.names import meaning
from ridgecheck.reading.options import Option
from ridgecheck.reading.trials import FIRST, Run
from ridgecheck.reading.wishes import offers_many_targets

Rerun = Callable[..., Run]
# Two runs of an iteration from random starts agree to this share.
SAME = 1e-2


def _agree(first: Array, second: Array, share: float = SAME) -> bool:
    return first.shape == second.shape and norm(first - second) <= share * norm(second)


def with_weights(option: Option, rerun: Rerun) -> Call:
    """`sample_weight` is a promise. A vaguer name is one if weights of 1 change nothing."""
    call = option.call
    slots = [
        slot
        for slot in call.binding.site.slots
        if meaning(slot.name) == "weights" and slot.owner != "instance"
    ]
    taken = [slot.name for slot, _ in call.binding.values]
    if call.takes_weights or not (slots := [each for each in slots if each.name not in taken]):
        return call
    if promised := [slot for slot in slots if slot.name.endswith("sample_weight")]:
        return call.giving([(slot, WEIGHTS) for slot in promised])
    for role in (WEIGHTS, WEIGHT_MATRIX) * (slots[0].default is None and bool(option.values[0])):
        weighted = call.giving([(slots[0], role)])
        got = rerun(weighted, FIRST, sample_weight=np.ones(FIRST.n)).values(option.answer)
        if got and _agree(got[0], option.values[0][0]):
            # A constructor's `w` is as likely to be the coefficients.
            is_sure = slots[0].owner == "call" or counts_rows(replace(option, call=weighted), rerun)
            return weighted if is_sure else call
    return call


def counts_rows(option: Option, rerun: Rerun) -> bool:
    """Whether a whole number as a row's weight does what repeating the row does."""
    counts = 1 + np.arange(FIRST.n) % 4
    repeated = {name: np.repeat(option.runs[0].names[name], counts, axis=0) for name in "Xy"}
    plain, got, expected = (
        rerun(option.call, FIRST, **changes).values(option.answer)
        for changes in ({}, {"sample_weight": 1.0 * counts}, repeated)
    )
    if not (plain and got and expected):
        return False
    return _agree(got[0], expected[0], 1e-4) and not _agree(got[0], plain[0], 1e-3)


def with_many_targets(option: Option, rerun: Rerun) -> tuple[Answer, bool | None]:
    """The answer for any number of targets, and whether it was right; None if it takes one only."""
    answer, y = option.answer, option.runs[0].names["y"]
    if "multi_target" not in option.operation.capabilities or not option.values[0]:
        return answer, None
    run, single = rerun(option.call, FIRST, y=np.c_[y, -2 * y]), option.values[0][0]
    if not answer.rank:
        is_pooled = not run.error and any(each.size == 1 for each in run.values(answer)[:1])
        return answer, False if is_pooled else None
    with suppress(Exception):
        shape = (
            run.values(answer)[0].shape
            if answer.is_verbatim
            else run.evaluate(answer.leaf.source).shape
        )
        if not answer.is_verbatim:
            flipped = shape[0] == 2 if answer.rank == 1 else answer.is_transposed
            answer = answer._replace(takes_many_targets=True, is_transposed=flipped)
            # A single column may be squeezed out, by scikit-learn for one.
            column = rerun(option.call, FIRST, y=y[:, None]).values(answer)
            keeps_axis = bool(column) and column[0].shape == (*single.shape, 1)
            answer = answer._replace(is_exact_shape=answer.is_exact_shape and keeps_axis)
        got, *intercepts = run.values(answer)
        if answer.is_verbatim and any(each.shape == (1, 2) for each in intercepts):
            return answer, None  # right in its own way, but not in the documented one
        if (
            got.shape == (*single.shape, 2)
            and 2 in (shape[0], shape[-1])
            and len(shape) == answer.rank + 1
        ):
            return answer, _agree(got, np.stack([single, -2 * single], axis=-1))
    return option.answer, None


def promised(
    subject: Any, option: Option, many: Answer, many_are_right: bool | None, rerun: Rerun
) -> set[str]:
    """`many` is the answer for any number of targets."""
    binding, found = option.call.binding, set()
    design, response = binding.slot(DESIGN), binding.slot(RESPONSE)
    if many_are_right is not None and option.call.form.y_as:
        found.add("multi_target")
    if many_are_right and response and re.search(r"Y|(targets|outputs|responses)$", response.name):
        found.add("multi_target")
    is_offered = response and offers_many_targets(response.name, binding.site.text)
    if is_offered and many_are_right is not None:
        found.add("multi_target")
    for name, pattern in (("sparse", "sparse|csr|csc|spmatrix|sparray"), ("float32", "float32")):
        if design and re.search(pattern, design.annotation):
            found.add(name)
    if binding.site.makes:
        found |= _tagged(subject, option, rerun)
    if many_are_right and "multi_target" in found and _misplaces_penalties(option, many, rerun):
        found.add("per_target_lam")
    return found


def _misplaces_penalties(option: Option, many: Answer, rerun: Rerun) -> bool:
    """Code for one penalty refuses two, or broadcasts them rightly, and a selector takes the
    same one in either order. Anything else has taken them for one for each target."""
    if option.call.penalty != "lam" or "per_target_lam" not in option.operation.capabilities:
        return False
    y, lams = option.runs[0].names["y"], FIRST.lam * np.array([1.0, 100.0])
    runs = (
        rerun(option.call, FIRST, y=np.c_[y, y], lam=each) for each in (lams, lams[::-1].copy())
    )
    got, single = [run.values(many)[:1] for run in runs], option.values[0][0]
    if not all(each and each[0].shape == (*single.shape, 2) for each in got):
        return False
    (first,), (second,) = got
    is_right = _agree(first[..., 0], single) and _agree(second[..., 1], single)
    is_chosen = _agree(first[..., 0], first[..., 1]) and _agree(first, second)
    return not (is_right or is_chosen)


def _tagged(subject: Any, option: Option, rerun: Rerun) -> set[str]:
    steps = getattr(subject, "named_steps", None)
    last = list(steps.values())[-1] if isinstance(steps, dict) else subject
    kind, found = last if inspect.isclass(last) else type(last), set()
    if any(base.__name__ == "MultiOutputMixin" for base in kind.__mro__):
        found.add("multi_target")
    if kind.__module__.startswith("sklearn.") and last is subject:
        found |= {"float32", "integer"}
    with suppress(Exception):
        tags = option.runs[0].names["model"].__sklearn_tags__()
        if tags.target_tags.multi_output:
            found.add("multi_target")
        if tags.input_tags.sparse and _is_direct_on_sparse(option, rerun):
            found.add("sparse")
    return found


def _is_direct_on_sparse(option: Option, rerun: Rerun) -> bool:
    """Estimators often hand sparse input to an iteration, whose tolerance has to be declared."""
    from scipy.sparse import csr_matrix

    sample = FIRST._replace(n=60, p=30)
    dense = rerun(option.call, sample)
    sparse = rerun(option.call, sample, X=csr_matrix(dense.names["X"]))
    got, expected = sparse.values(option.answer)[0], dense.values(option.answer)[0]
    return _agree(got, expected, 1e-10) or not _agree(got, expected)
