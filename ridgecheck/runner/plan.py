"""Which problems a run judges. It depends on the seed and the profile, never on the clock."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple
from zlib import crc32

import numpy as np

from ridgecheck.candidates.solver import Declaration
from ridgecheck.checks.model import CATALOGUE, Check
from ridgecheck.problems.build import build, complete
from ridgecheck.problems.problem import Problem
from ridgecheck.problems.recipes import (
    Chooser,
    Recipe,
    choose_features,
    choose_layout,
    choose_recipe,
    choose_shape,
    numpy_chooser,
    pick,
)

Shapes = tuple[tuple[int, int], ...]


class Effort(NamedTuple):
    """How an operation is searched under the default profile."""

    problems: int
    side: int  # every shape up to side x side is visited in turn
    large: Shapes  # odd sizes, which leave a remainder for any block length
    huge: Shapes = ((20_011, 31), (67, 5_003), (1_009, 811))  # only under thorough


_LARGE = ((1031, 19), (23, 1039), (547, 283), (269, 419))
_FIT_LARGE = ((2311, 7), (1061, 131), (71, 1103), (9, 2063), (263, 521), (613, 523))
_FIT_HUGE = (
    *((5_003, 11), (11, 4_513), (20_011, 203), (1_201, 1_103)),
    *((200_003, 50), (2_003, 2_000), (100, 50_021)),
)
# A correct leave-one-out may refit n times, so its large problems are smaller.
EFFORT = {
    "fit": Effort(3300, 20, _FIT_LARGE, _FIT_HUGE),
    "predict": Effort(1800, 14, _LARGE),
    "dual": Effort(1800, 14, _LARGE),
    "kernel": Effort(1800, 14, ((263, 9), (1031, 40)), ((2_003, 2_000),)),
    "tikhonov": Effort(1800, 14, ((1031, 19), (23, 601), (547, 283)), ((20_011, 31), (1_009, 811))),
    "path": Effort(1000, 12, _LARGE),
    "loo": Effort(
        900, 10, ((601, 7), (41, 523), (271, 131)), ((1_031, 11), (67, 5_003), (523, 307))
    ),
    "gcv": Effort(1500, 14, _LARGE),
    "df": Effort(1800, 14, _LARGE),
    "select": Effort(450, 8, ((307, 7), (31, 263)), ((601, 7), (271, 131))),
    "cv": Effort(1000, 12, _LARGE),
    "budget": Effort(900, 10, ((1031, 19), (23, 601), (347, 263))),
}
PROBLEMS_PER_IDENTITY = 20
PROFILES = {"quick": 0.1, "default": 1.0, "thorough": 10.0}
# Relative to the top squared singular value of the user's data.
DATA_PENALTY_DECADES = (3, 1, 0, -1, -2, -4, -6, -9, -12)
EXTREME_DECADES = 100


class Task(NamedTuple):
    operation: str
    group: str  # "sweep", "large", "data", or the name of the check that it serves
    number: int

    def __str__(self) -> str:
        return f"{self.group}/{self.number}"


@dataclass(frozen=True)
class Plan:
    """Each profile's problems include those of the one before."""

    profile: str
    seed: int
    data: Problem | None = None

    def tasks(self, declaration: Declaration, checks: Sequence[Check]) -> Iterator[Task]:
        for operation in declaration.supports:
            own = [check for check in checks if check.operation == operation]
            if self.data is not None:
                count = len(DATA_PENALTY_DECADES) if own and operation != "kernel" else 0
                yield from (Task(operation, "data", number) for number in range(count))
                continue
            effort, scale = EFFORT[operation], PROFILES[self.profile]
            if any(check.of_every_call for check in own):
                count = round(effort.problems * scale)
                sweep = [Task(operation, "sweep", number) for number in range(count)]
                shapes = len(effort.large) * (scale >= 1) + len(effort.huge) * (scale > 1)
                # Each large shape is run plain, then again with the candidate's capabilities.
                numbers = range(0, 2 * shapes, 1 if declaration.supports[operation] else 2)
                # Early, so that no worker is left alone with them at the end.
                yield from sweep[:200]
                yield from (Task(operation, "large", number) for number in numbers)
                yield from sweep[200:]
            for check in own:
                if not check.of_every_call and not check.obstacle(declaration):
                    count = max(round(PROBLEMS_PER_IDENTITY * scale), 4)
                    yield from (Task(operation, check.name, number) for number in range(count))

    def problem(self, task: Task, declaration: Declaration) -> tuple[Problem, tuple[str, ...]]:
        """The problem, in the candidate's convention, and the families that it belongs to."""
        stream = crc32(f"{task.operation} {task.group}".encode())
        rng = np.random.default_rng([self.seed, stream, task.number])
        convention = declaration.convention
        centred = convention.intercept == "free" and task.operation != "kernel"
        standardized = bool(convention.standardize)
        with np.errstate(all="ignore"):  # an overflow is caught, and counted, when judging
            if self.data is not None:
                data, decade = (
                    self.data.but(operation=task.operation),
                    DATA_PENALTY_DECADES[task.number],
                )
                problem = complete(data, rng, decade, frozenset(), centred, standardized)
                return convention.restate(problem), ("your data",)
            recipe = _recipe(task, numpy_chooser(rng), declaration)
            problem = build(recipe, centred=centred, standardized=standardized)
        return convention.restate(problem), recipe.families


def _recipe(task: Task, choose: Chooser, declaration: Declaration) -> Recipe:
    operation, group, number = task
    effort, supports = EFFORT[operation], declaration.supports[operation]
    if group == "large":
        return _large_recipe(task, choose, supports)
    if group != "sweep":
        return _identity_recipe(task, choose, declaration)
    features = choose_features(choose, operation, supports)
    decades = 9 if number < effort.problems or "float32" in features else EXTREME_DECADES
    shape = _sweep_shape(number, choose, effort.side)
    recipe = choose_recipe(choose, operation, shape, features, decades)
    # Every shape, and half of the middle sizes, must get a problem that is sure to be informative.
    first_visit = number % 3 == 0 and number < 3 * effort.side**2 and max(shape) > 6
    return _benign(recipe, choose) if first_visit or number % 128 == 32 else recipe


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
    return replace(
        recipe,
        base="gaussian",
        scaling="even",
        defect="no defect",
        response="noisy",
        weights=pick(choose, ("integer weights", "weights above 1")),
        design_decade=0,
        response_decade=0,
        penalty_decade=choose(-8, 4) / 8,
    )


def _large_recipe(task: Task, choose: Chooser, supports: frozenset[str]) -> Recipe:
    effort = EFFORT[task.operation]
    index, crossed = divmod(task.number, 2)
    features: frozenset[str] = frozenset()
    if crossed:  # each capability in turn, with whatever else comes up
        offered = sorted(supports)
        wanted = {offered[index % len(offered)]}
        while not wanted <= features:
            features = choose_features(choose, task.operation, supports)
    shape = (*effort.large, *effort.huge)[index]
    recipe = _benign(choose_recipe(choose, task.operation, shape, features), choose)
    # A large Frobenius norm loosens the Gram bounds, so the penalty is kept near the top.
    return replace(recipe, penalty_decade=choose(-2, 6) / 8, layout=choose_layout(choose, features))


def _identity_recipe(task: Task, choose: Chooser, declaration: Declaration) -> Recipe:
    """One target, in float64, with weights only if every operation involved takes them."""
    check = CATALOGUE[task.group]
    involved = [declaration.supports[name] for name in (check.operation, *check.uses)]
    features = choose_features(choose, task.operation, {"sample_weight"}.intersection(*involved))
    recipe = choose_recipe(choose, task.operation, choose_shape(choose, 6), features)
    return recipe if task.number % 3 else _benign(recipe, choose)
