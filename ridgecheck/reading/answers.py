"""Proposing how an operation's result is made from the leaves of a call."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ridgecheck.operations import Operation
from ridgecheck.reading.calls import Call
from ridgecheck.reading.leaves import Leaf
from ridgecheck.reading.names import SCALES


class Answer(NamedTuple):
    operation: Operation
    leaf: Leaf
    rank: int  # of the result, for one target
    is_transposed: bool = False
    intercept_at: str = ""  # "first" or "last", if the leaf holds it too
    second: Leaf | None = None  # the intercept, if it is apart
    multiplier: Leaf | None = None
    transform: str = "{}"
    is_exact_shape: bool = False
    takes_many_targets: bool = False
    is_verbatim: bool = False  # what the function returns, as documented

    @property
    def cost(self) -> float:
        unusual = (self.transform != "{}", self.intercept_at, self.is_transposed)
        return self.leaf.cost + sum(map(bool, unusual)) / 5 - bool(self.second) / 20

    @property
    def results(self) -> str:
        names = self.operation.results
        omits = self.operation.may_return_intercept and not (self.second or self.intercept_at)
        return ", ".join(names[: 1 if self.is_verbatim else len(names) - omits])

    def lines(self) -> list[str]:
        """Statements that bind the names in `results`."""
        if self.is_verbatim:
            return [f"{self.results} = result"]
        text = self.transform.format(self._shaped(self.leaf.source + ".T" * self.is_transposed))
        lines, parts = [], [text, *(_number(each) for each in [self.multiplier] if each)]
        if self.intercept_at:
            rows = ":, " * (self.rank - 1)
            slopes, intercept = ("1:", "0") if self.intercept_at == "first" else (":-1", "-1")
            lines = [f"theta = {text}"]
            parts = [f"theta[{rows}{slopes}]", *parts[1:], f"theta[{rows}{intercept}]"]
        elif self.second and self.rank > 1:
            parts.append(f"np.reshape({self.second.source}, (len(lams), *y.shape[1:]))")
        elif self.second and self.takes_many_targets:
            parts.append(f"np.broadcast_to(np.squeeze({self.second.source}), y.shape[1:])")
        elif self.second:
            parts.append(_number(self.second))
        return [*lines, f"{self.results} = {', '.join(parts)}"]

    def _shaped(self, text: str) -> str:
        if self.is_exact_shape:
            return text
        if self.rank == 0:
            return f"np.squeeze({text})"
        if self.rank == 1 and not self.takes_many_targets:
            return f"np.ravel({text})"
        sides = "len(lams), " * (self.rank - 1) + "-1" + ", *y.shape[1:]" * self.takes_many_targets
        return f"np.reshape({text}, ({sides}))"


def _number(leaf: Leaf) -> str:
    return f"np.squeeze({leaf.source})" if leaf.shape else leaf.source


def answers(
    operation: Operation, shape: tuple[int, ...], call: Call, leaves: Sequence[Leaf], rescales: bool
) -> Iterator[Answer]:
    """All that give a result of the right shape."""
    wants_prediction = "X_new" in operation.labels
    transforms = ("{}", *operation.equivalents, *operation.rescalings * rescales)
    numbers = [leaf for leaf in leaves if set(leaf.shape) <= {1} and not leaf.is_prediction]
    levels = [
        leaf
        for leaf in leaves
        if tuple(side for side in leaf.shape if side != 1) == shape[:-1] and not leaf.is_prediction
    ]
    multipliers: Sequence[Leaf | None] = numbers if "lam" in operation.results[1:] else [None]
    if operation.may_return_intercept and not any(leaf.is_prediction for leaf in leaves):
        scales = [leaf for leaf in leaves if leaf.shape == shape and SCALES.search(leaf.name)]
        transforms += tuple(
            f"({{}}.T / {leaf.source}).T" for leaf in scales if "{" not in leaf.source
        )
    layouts = [("", shape)] * (not call.form.ones or "coef" not in operation.results)
    if "coef" in operation.results:
        places = [call.form.ones] if call.form.ones else ["first", "last"]
        layouts += [(place, (*shape[:-1], shape[-1] + 1)) for place in places]
    for leaf in leaves:
        if leaf.is_prediction > wants_prediction:
            continue
        if wants_prediction and not (leaf.is_prediction or call.takes_new_rows):
            continue
        sides = tuple(side for side in leaf.shape if side != 1)
        for place, wanted in layouts:
            if sides not in (wanted, wanted[::-1]):
                continue
            answer = Answer(operation, leaf, len(shape), sides != wanted, place)
            answer = answer._replace(is_exact_shape=leaf.shape == sides)
            for each in (answer._replace(multiplier=number) for number in multipliers):
                if operation.may_return_intercept and not place:
                    yield from (
                        each._replace(second=one) for one in levels if one != each.multiplier
                    )
                yield from (each._replace(transform=transform) for transform in transforms)
