"""Which problems a run judges. It depends on the seed and the profile, never on the clock."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from zlib import crc32

import numpy as np

from ridgecheck.candidates.solver import Declaration
from ridgecheck.laws.law import Law
from ridgecheck.operations import LAWS, Operation
from ridgecheck.problems.build import build, complete
from ridgecheck.problems.own_data import Table
from ridgecheck.problems.problem import Problem
from ridgecheck.problems.recipes import Recipe, numpy_chooser
from ridgecheck.search.sweep import PAIRS, Task, recipe_for

PROFILES = {"quick": 0.1, "default": 1.0, "thorough": 10.0}
SEARCHES = ("sweep", "hypothesis")
PROBLEMS_PER_IDENTITY = 20
# Hypothesis spends half of its examples on climbing, and each costs several times as much.
EXAMPLES_PER_IDENTITY = 30
EXAMPLES_PER_OPERATION = 400
FEWEST_EXAMPLES = 12
# Relative to the top squared singular value of the user's data.
DATA_PENALTY_DECADES = (3, 1, 0, -1, -2, -4, -6, -9, -12)


@dataclass(frozen=True)
class Plan:
    """In the sweep, each profile's problems include those of the one before."""

    profile: str
    seed: int
    data: Table | None = None
    search: str = "sweep"

    @property
    def is_steered(self) -> bool:
        """Each task is then a whole Hypothesis search, not one problem."""
        return self.search == "hypothesis"

    def tasks(self, declaration: Declaration, laws: Sequence[Law]) -> Iterator[Task]:
        for operation, supports in declaration.supports.items():
            own = [law for law in laws if law.operation is operation]
            searches = any(law.of_every_call for law in own)
            identities = [
                law.name for law in own if not (law.of_every_call or law.obstacle(declaration))
            ]
            if self.data is not None:
                count = len(DATA_PENALTY_DECADES) if own and _suits(operation, self.data) else 0
                yield from (Task(operation, "data", number) for number in range(count))
            elif self.is_steered:
                yield from (
                    Task(operation, group, 0) for group in ["steered"] * searches + identities
                )
            else:
                yield from self._sweep(operation, bool(supports), searches, identities)

    def _sweep(
        self, operation: Operation, crosses: bool, searches: bool, identities: list[str]
    ) -> Iterator[Task]:
        effort, scale = operation.effort, PROFILES[self.profile]
        sweep = [
            Task(operation, "sweep", n) for n in range(round(effort.problems * scale) * searches)
        ]
        shapes = (len(effort.large) * (scale >= 1) + len(effort.huge) * (scale > 1)) * searches
        # The slow tasks come early, so that no worker is left alone with them at the end.
        yield from sweep[:200]
        # Each large shape is run plain, then again with the candidate's capabilities.
        yield from (
            Task(operation, "large", number) for number in range(0, 2 * shapes, 2 - crosses)
        )
        for name in identities:
            count = max(round(PROBLEMS_PER_IDENTITY * scale), 4)
            yield from (Task(operation, name, number) for number in range(count))
        if searches and scale >= 1:
            yield from (Task(operation, "pair", number) for number in range(len(PAIRS)))
        yield from sweep[200:]

    def examples(self, task: Task) -> int:
        usual = EXAMPLES_PER_IDENTITY if task.group in LAWS else EXAMPLES_PER_OPERATION
        return max(round(usual * PROFILES[self.profile]), FEWEST_EXAMPLES)

    def generator(self, task: Task) -> np.random.Generator:
        stream = crc32(f"{task.operation} {task.group}".encode())
        return np.random.default_rng([self.seed, stream, task.number])

    def problem(self, task: Task, declaration: Declaration) -> tuple[Problem, tuple[str, ...]]:
        """The problem, in the candidate's convention, and the families that it belongs to."""
        rng = self.generator(task)
        if self.data is None:
            recipe = recipe_for(task, numpy_chooser(rng), declaration)
            return posed(recipe, declaration), recipe.families
        convention, decade = declaration.convention, DATA_PENALTY_DECADES[task.number]
        seen = convention.intercept == "free", bool(convention.standardize)
        with np.errstate(all="ignore"):
            problem = complete(Problem(task.operation, *self.data), rng, decade, frozenset(), *seen)
        return convention.restate(problem), ("your data",)


def posed(recipe: Recipe, declaration: Declaration) -> Problem:
    convention = declaration.convention
    centred, standardized = convention.intercept == "free", bool(convention.standardize)
    with np.errstate(all="ignore"):  # an overflow is caught, and counted, when judging
        problem = build(recipe, centred=centred, standardized=standardized)
    return convention.restate(problem)


def _suits(operation: Operation, data: Table) -> bool:
    n, p = data.X.shape
    return (
        operation.design.has_columns and n >= operation.least_rows and p <= operation.most_columns
    )
