"""Which problems a run judges. It depends on the seed and the profile, never on the clock."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from zlib import crc32

import numpy as np

from ridgecheck.candidates.solver import Declaration
from ridgecheck.laws.law import Law
from ridgecheck.operations import Operation
from ridgecheck.problems.build import build, complete
from ridgecheck.problems.own_data import Table
from ridgecheck.problems.problem import Problem
from ridgecheck.problems.recipes import numpy_chooser
from ridgecheck.search.sweep import PAIRS, Task, recipe_for

PROBLEMS_PER_IDENTITY = 20
PROFILES = {"quick": 0.1, "default": 1.0, "thorough": 10.0}
# Relative to the top squared singular value of the user's data.
DATA_PENALTY_DECADES = (3, 1, 0, -1, -2, -4, -6, -9, -12)


@dataclass(frozen=True)
class Plan:
    """Each profile's problems include those of the one before."""

    profile: str
    seed: int
    data: Table | None = None

    def tasks(self, declaration: Declaration, checks: Sequence[Law]) -> Iterator[Task]:
        for operation in declaration.supports:
            own = [check for check in checks if check.operation == operation]
            if self.data is not None:
                count = len(DATA_PENALTY_DECADES) if own and _suits(operation, self.data) else 0
                yield from (Task(operation, "data", number) for number in range(count))
                continue
            effort, scale = operation.effort, PROFILES[self.profile]
            searches = any(check.of_every_call for check in own)
            sweep = [
                Task(operation, "sweep", n)
                for n in range(round(effort.problems * scale) * searches)
            ]
            shapes = (len(effort.large) * (scale >= 1) + len(effort.huge) * (scale > 1)) * searches
            # Each large shape is run plain, then again with the candidate's capabilities.
            large = range(0, 2 * shapes, 1 if declaration.supports[operation] else 2)
            # The slow tasks come early, so that no worker is left alone with them at the end.
            yield from sweep[:200]
            yield from (Task(operation, "large", number) for number in large)
            for check in own:
                if not check.of_every_call and not check.obstacle(declaration):
                    count = max(round(PROBLEMS_PER_IDENTITY * scale), 4)
                    yield from (Task(operation, check.name, number) for number in range(count))
            if searches and scale >= 1:
                yield from (Task(operation, "pair", number) for number in range(len(PAIRS)))
            yield from sweep[200:]

    def problem(self, task: Task, declaration: Declaration) -> tuple[Problem, tuple[str, ...]]:
        """The problem, in the candidate's convention, and the families that it belongs to."""
        stream = crc32(f"{task.operation} {task.group}".encode())
        rng = np.random.default_rng([self.seed, stream, task.number])
        convention = declaration.convention
        centred = convention.intercept == "free"
        standardized = bool(convention.standardize)
        with np.errstate(all="ignore"):  # an overflow is caught, and counted, when judging
            if self.data is not None:
                data, decade = (
                    Problem(task.operation, *self.data),
                    DATA_PENALTY_DECADES[task.number],
                )
                problem = complete(data, rng, decade, frozenset(), centred, standardized)
                return convention.restate(problem), ("your data",)
            recipe = recipe_for(task, numpy_chooser(rng), declaration)
            problem = build(recipe, centred=centred, standardized=standardized)
        return convention.restate(problem), recipe.families


def _suits(operation: Operation, data: Table) -> bool:
    n, p = data.X.shape
    return (
        operation.design.has_columns and n >= operation.least_rows and p <= operation.most_columns
    )
