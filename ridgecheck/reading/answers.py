"""Proposing how an operation's result is made from the leaves of a call."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from ridgecheck.operations import Operation
from ridgecheck.reading.calls import Call
from ridgecheck.reading.forms import MEANS
from ridgecheck.reading.leaves import Leaf
from ridgecheck.reading.names import CENTRES, SCALES

# The score of cross-validation, from its held-out predictions.
POOLED = "np.mean((y - np.reshape({}, y.shape)) ** 2)"


class Answer(NamedTuple):
    operation: Operation
    leaf: Leaf
    rank: int  # of the result, for one target
    is_transposed: bool = False
    intercept_at: str = ""  # "first" or "last", if the leaf holds it too
    second: Leaf | None = None  # the intercept, if it is apart
    multiplier: Leaf | None = None
    transform: str = "{}"
    # Source text, if it is a fit to columns that were divided by these, or had these taken off.
    scales: str = ""
    means: str = ""
    is_exact_shape: bool = False
    takes_many_targets: bool = False
    is_verbatim: bool = False  # what the function returns, as documented

    @property
    def cost(self) -> float:
        unusual = (self.transform != "{}", self.intercept_at, self.is_transposed, self.means)
        return self.leaf.cost + sum(map(bool, unusual)) / 5 - bool(self.second) / 20

    @property
    def reads_shapes(self) -> bool:
        """Its statements use X or y."""
        is_shaped = self.takes_many_targets or "X.shape" in self.leaf.source
        return is_shaped or self.transform != "{}" or self.is_unweighted

    @property
    def is_unweighted(self) -> bool:
        """Its statements take plain means over the rows."""
        return self.transform == POOLED or self.means == MEANS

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
        lines.append(f"{self.results} = {', '.join(parts)}")
        if self.scales:
            lines.append(f"coef = (coef.T / {self.scales}).T")
        if self.means and (self.second or self.intercept_at):
            lines.append(f"intercept = intercept - {self.means} @ coef")
        return lines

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
    operation: Operation,
    shape: tuple[int, ...],
    call: Call,
    leaves: Sequence[Leaf],
    rescales: bool,
    rows: int,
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
        scales = [each for each in leaves if SCALES.search(each.name) and "{" not in each.source]
        of_y = ["", *(f" * {_number(each)}" for each in scales if each in numbers)]
        transforms += tuple(
            f"({{}}.T / {each.source}).T{factor}"
            for factor in of_y
            for each in scales
            if each.shape == shape
        )
    layouts = [("", shape)] * (not call.form.ones or "coef" not in operation.results)
    if "coef" in operation.results:
        places = [call.form.ones] if call.form.ones else ["first", "last"]
        layouts += [(place, (*shape[:-1], shape[-1] + 1)) for place in places]
    if "folds" in operation.labels and not call.takes_weights:
        columns = (leaf for leaf in leaves if leaf.shape in ((rows,), (rows, 1)))
        yield from (Answer(operation, leaf, 0, transform=POOLED) for leaf in columns)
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
            if call.form.centres and "coef" in operation.results:
                answer = answer._replace(means=MEANS, scales=call.form.spreads)
            for each in (answer._replace(multiplier=number) for number in multipliers):
                if operation.may_return_intercept and not place:
                    yield from (
                        each._replace(second=one) for one in levels if one != each.multiplier
                    )
                yield from (each._replace(transform=transform) for transform in transforms)


def in_own_units(
    answer: Answer, call: Call, leaves: Sequence[Leaf], spreads: Sequence[str]
) -> Iterator[Answer]:
    """The same fit, taken to be for centred or standardised columns, unless it predicts too.
    `spreads` may stand in for scales that it does not return."""
    is_prepared = call.form.ones or call.form.centres
    if answer.transform != "{}" or is_prepared or any(leaf.is_prediction for leaf in leaves):
        return
    vectors = [leaf for leaf in leaves if max(leaf.shape, default=1) > 1]
    scales, means = (
        [f"np.ravel({leaf.source})" for leaf in vectors if names.search(leaf.name)]
        for names in (SCALES, CENTRES)
    )
    if answer.intercept_at or answer.second:
        pairs = product(scales or [""], means)
        yield from (answer._replace(scales=scale, means=mean) for scale, mean in pairs)
    if not (scales or call.takes_weights):
        yield from (answer._replace(scales=each, means=MEANS) for each in spreads)
        if not (answer.intercept_at or answer.second):  # y may be standardised too
            both = (f"({each} / y{each[1:]}[..., None])" for each in spreads)
            yield from (answer._replace(scales=each, means=MEANS) for each in both)
