"""The recipe behind each task: which shapes are visited, and how families are mixed."""

from collections.abc import Mapping
from itertools import product
from typing import Any, NamedTuple

from ridgecheck.bounds.rounding import FLOAT32
from ridgecheck.candidates.solver import Declaration
from ridgecheck.operations import LAWS, Operation
from ridgecheck.problems.designs import BASES, DEFECTS, SCALINGS
from ridgecheck.problems.recipes import (
    SHAPES,
    Chooser,
    Recipe,
    choose_features,
    choose_layout,
    choose_recipe,
    choose_shape,
    pick,
)
from ridgecheck.problems.responses import RESPONSES, WEIGHTS
from ridgecheck.problems.sketches import Sketch

EXTREME_DECADES = 100
_FAMILIES: tuple[tuple[str, Mapping[str, object]], ...] = (
    *[("base", BASES)] * 2,
    ("scaling", SCALINGS),
    ("defect", DEFECTS),
    ("response", RESPONSES),
)


# Every family meets every kind of shape at least once, whatever the seed.
PAIRS = tuple(
    product([(field, name) for field, names in dict(_FAMILIES).items() for name in names], SHAPES)
)


# A tiny penalty is rare in the sweep, and so is each family. Here they meet, tall and wide.
CORNERS = tuple(
    product(
        [*dict(PAIRS), *[("weights", name) for name in WEIGHTS] * 3],
        ("tall", "wide"),
    )
)


class Task(NamedTuple):
    operation: Operation
    group: str  # "sweep", "pair", "corner", "large", "grid", "aimed", "data", or a check's name
    number: int
    recipe: Recipe | Sketch | None = None  # if it was chosen by other means than the seed

    @property
    def is_repeatable(self) -> bool:
        """It is one problem, and the same one in any run of any release with the same seed."""
        return self.recipe is None and self.group not in LAWS and self.group != "corner"

    @property
    def is_large(self) -> bool:
        return self.group == "large" or bool(self.group in LAWS and LAWS[self.group].shapes)

    def __str__(self) -> str:
        return f"{self.group}/{self.number}"


def recipe_for(task: Task, choose: Chooser, declaration: Declaration) -> Recipe:
    operation, group, number, _ = task
    effort, supports = operation.effort, declaration.supports[operation]
    if group == "large":
        return _large_recipe(task, choose, supports)
    if group == "pair":
        (field, member), kind = PAIRS[number]
        features = choose_features(choose, operation, supports & {"sample_weight"})
        recipe = choose_recipe(choose, operation, choose_shape(choose, 6, kind, least=3), features)
        chosen: dict[str, Any] = {field: member}
        return _benign(recipe, choose)._replace(**chosen)
    if group == "corner":
        return _corner_recipe(task, choose, supports)
    if group != "sweep":
        recipe = _identity_recipe(task, choose, declaration, 6)
        return recipe if number % 3 else _benign(recipe, choose)
    features = choose_features(choose, operation, supports)
    single = "float32" in features or declaration.precision == FLOAT32
    decades = 9 if number < effort.problems or single else EXTREME_DECADES
    shape = _sweep_shape(number, choose, effort.side)
    recipe = choose_recipe(choose, operation, shape, features, decades)
    # Every shape, and half of the middle sizes, must get a problem that is sure to be informative.
    first_visit = number % 3 == 0 and number < 3 * effort.side**2 and max(shape) > 6
    if first_visit or number % 128 == 32:
        return _benign(recipe, choose)
    return pick(choose, _MIXES)(recipe, choose)


def steered_recipe(task: Task, choose: Chooser, declaration: Declaration) -> Recipe:
    """Every choice is left to the chooser. The simplest give a plain, informative problem."""
    operation, mix = task.operation, pick(choose, (_benign, _benign, *_MIXES))
    largest = pick(choose, (4, 6, 8, 12, operation.effort.side * 2))
    if task.group in LAWS:
        return mix(_identity_recipe(task, choose, declaration, min(largest, 12)), choose)
    features = choose_features(choose, operation, declaration.supports[operation])
    return mix(choose_recipe(choose, operation, choose_shape(choose, largest), features), choose)


def _crossed(recipe: Recipe, choose: Chooser) -> Recipe:
    return recipe


def _one_family(recipe: Recipe, choose: Chooser) -> Recipe:
    """One family on an otherwise plain problem, so that nothing else spoils or hides it."""
    field, families = pick(choose, _FAMILIES)
    chosen: dict[str, Any] = {field: pick(choose, tuple(families))}
    return _benign(recipe, choose)._replace(**chosen)


def _weak_signal(recipe: Recipe, choose: Chooser) -> Recipe:
    """All of the answer comes from a small singular value, and the bound is at its tightest.
    This is where a cutoff shows, whether it is relative or absolute."""
    return _benign(recipe, choose)._replace(
        base="gapped",
        response="weak direction",
        design_decade=pick(choose, (0, 0, -3, -6, -9, recipe.design_decade)),
        penalty_decade=choose(0, 8) / 4,
    )


_MIXES = (_crossed,) * 7 + (_one_family,) * 2 + (_weak_signal,)


def _sweep_shape(number: int, choose: Chooser, side: int) -> tuple[int, int]:
    if number < 60:  # so that a hang or a crash, which ends the run, is met on a small problem
        if number % 3:
            return choose_shape(choose, 4)
    elif number % 64 == 32:
        sides = [choose(25, 14 * side), 2 ** choose(5, 8) + choose(-1, 1), choose(1, 5 * side)]
        n, p = min(pick(choose, sides[:2]), 14 * side), pick(choose, sides)
        return (n, min(p, 7 * side)) if choose(0, 1) else (min(p, 7 * side), n)
    if number % 3:
        return choose_shape(choose, pick(choose, (3, 4, 5, 6, 8, 8, side)))
    cell = number // 3 % side**2  # in shells of growing size
    shell = int(cell**0.5)
    along = cell - shell**2
    return (shell + 1, along + 1) if along <= shell else (along - shell, shell + 1)


def _benign(recipe: Recipe, choose: Chooser) -> Recipe:
    return recipe._replace(
        base="gaussian",
        scaling="even",
        defect="no defect",
        response="noisy",
        weights=pick(choose, ("integer weights", "weights above 1")),
        design_decade=0,
        response_decade=0,
        penalty_decade=choose(-8, 4) / 8,
    )


def _corner_recipe(task: Task, choose: Chooser, supports: frozenset[str]) -> Recipe:
    (field, member), kind = CORNERS[task.number]
    features = supports & {"sample_weight"}
    if field != "weights":
        features = choose_features(choose, task.operation, supports)
    recipe = choose_recipe(choose, task.operation, choose_shape(choose, 9, kind, 5), features)
    chosen: dict[str, Any] = {field: member, "penalty_decade": -choose(40, 50) / 4}
    return _benign(recipe, choose)._replace(**chosen)


def _large_recipe(task: Task, choose: Chooser, supports: frozenset[str]) -> Recipe:
    effort = task.operation.effort
    index, crossed = divmod(task.number, 2)
    features: frozenset[str] = frozenset()
    if crossed:  # each capability in turn, with whatever else comes up
        offered = sorted(supports)
        wanted = {offered[index % len(offered)]}
        while not wanted <= features:
            features = choose_features(choose, task.operation, supports)
    shape = (*effort.large, *effort.huge)[index]
    recipe = _benign(choose_recipe(choose, task.operation, shape, features), choose)
    if min(shape) > 200:  # where solvers truncate, there must be small singular values that count
        recipe = recipe._replace(base="long tail", response="small integer y")
    # A large Frobenius norm loosens the Gram bounds, so the penalty is kept near the top.
    return recipe._replace(penalty_decade=choose(-2, 6) / 8, layout=choose_layout(choose, features))


def _identity_recipe(task: Task, choose: Chooser, declaration: Declaration, largest: int) -> Recipe:
    """One target, in float64, with weights only if every operation involved takes them."""
    check = LAWS[task.group]
    involved = [declaration.supports[name] for name in (check.operation, *check.uses)]
    features = choose_features(choose, task.operation, {"sample_weight"}.intersection(*involved))
    return choose_recipe(choose, task.operation, choose_shape(choose, largest), features)
