"""Which problems a run judges. It depends on the seed and the profile, never on the clock."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from zlib import crc32

import numpy as np

from ridgecheck.bounds.rounding import FLOAT32
from ridgecheck.candidates.solver import Declaration
from ridgecheck.laws.contract import OF_SEVERAL_CALLS
from ridgecheck.laws.law import Law
from ridgecheck.operations import LAWS, Operation
from ridgecheck.problems.build import build
from ridgecheck.problems.examples import gaussian
from ridgecheck.problems.problem import Problem
from ridgecheck.problems.recipes import Recipe, numpy_chooser
from ridgecheck.problems.sketches import Sketch
from ridgecheck.search.cheaper_shapes import cheaper
from ridgecheck.search.own_table import OwnTable
from ridgecheck.search.set_pieces import set_pieces
from ridgecheck.search.sweep import CORNERS, PAIRS, Task, recipe_for

PROFILES = {"quick": 0.1, "default": 1.0, "thorough": 10.0}
SEARCHES = ("sweep", "hypothesis")
# An identity can fail only with a result that the oracle fails too. The laws of layout and of
# state see what nothing else does, and get twice as many.
PROBLEMS_PER_IDENTITY = 10
FEWEST_PROBLEMS = 90  # for any operation, so that enough are informative for a grade
# Hypothesis spends half of its examples on climbing, and each costs several times as much.
EXAMPLES_PER_IDENTITY = 30
EXAMPLES_PER_OPERATION = 400
FEWEST_SHARE = 0.4  # of those, under any profile
# Raised whenever a seed gives other problems, since baselines list the tasks that failed.
GENERATORS = "0.1.0"


@dataclass(frozen=True)
class Plan:
    """In the sweep, each profile's problems include those of the one before."""

    profile: str
    seed: int
    data: OwnTable | None = None
    search: str = "sweep"

    @property
    def is_steered(self) -> bool:
        """Each task is then a whole Hypothesis search, not one problem."""
        return self.search == "hypothesis"

    @property
    def is_swept(self) -> bool:
        return self.data is None and not self.is_steered

    def tasks(self, declaration: Declaration, laws: Sequence[Law]) -> Iterator[Task]:
        for operation, supports in declaration.supports.items():
            own = [law for law in laws if law.operation is operation]
            searches = any(law.of_every_call for law in own)
            identities = [
                law for law in own if not (law.of_every_call or law.obstacle(declaration))
            ]
            if self.data is not None:
                count = len(self.data.posings) if own and self.data.suits(operation) else 0
                yield from (Task(operation, "data", number) for number in range(count))
            elif self.is_steered:
                groups = ["steered"] * searches + [law.name for law in identities if not law.shapes]
                yield from (Task(operation, group, 0) for group in groups)
            else:
                yield from self._sweep(operation, supports, searches, identities)

    def label(self, declaration: Declaration) -> str:
        """Runs with the same label judge the same problems."""
        supports = sorted(set().union(*declaration.supports.values()))
        words = [GENERATORS, self.profile, f"seed={self.seed}", *supports]
        words += ["few shapes"] * declaration.compiles_each_shape
        if self.data is not None:
            words += ["data", *map(repr, self.data.lams)]
        return " ".join(words + [self.search] * self.is_steered)

    def _sweep(
        self, operation: Operation, supports: frozenset[str], searches: bool, identities: list[Law]
    ) -> Iterator[Task]:
        effort, scale = operation.effort, PROFILES[self.profile]
        sweep = [
            Task(operation, "sweep", n)
            for n in range(max(round(effort.problems * scale), FEWEST_PROBLEMS) * searches)
        ]
        shapes = (len(effort.large) * (scale >= 1) + len(effort.huge) * (scale > 1)) * searches
        pieces = set_pieces(operation, supports, self.seed) if searches else ()
        yield from (Task(operation, "grid", *piece) for piece in enumerate(pieces))
        # The slow tasks come early, so that no worker is left alone with them at the end.
        yield from sweep[:200]
        # Each large shape is run plain, then again with the candidate's capabilities.
        yield from (
            Task(operation, "large", number) for number in range(0, 2 * shapes, 2 - bool(supports))
        )
        for law in identities:
            count = max(
                round(PROBLEMS_PER_IDENTITY * scale * (1 + (law.run in OF_SEVERAL_CALLS))), 4
            )
            if law.shapes:
                count = len(law.shapes) - len(effort.large) * (scale < 1)
            yield from (Task(operation, law.name, number) for number in range(count))
        if searches and scale >= 1 and effort.crosses:
            yield from (Task(operation, "pair", number) for number in range(len(PAIRS)))
            yield from (Task(operation, "corner", number) for number in range(len(CORNERS)))
        yield from sweep[200:]

    def examples(self, task: Task) -> int:
        usual = EXAMPLES_PER_IDENTITY if task.group in LAWS else EXAMPLES_PER_OPERATION
        return round(usual * max(PROFILES[self.profile], FEWEST_SHARE))

    def generator(self, task: Task) -> np.random.Generator:
        stream = crc32(f"{task.operation} {task.group}".encode())
        return np.random.default_rng([self.seed, stream, task.number])

    def problem(self, task: Task, declaration: Declaration) -> tuple[Problem, Recipe | None]:
        """The problem, in the candidate's convention, and its recipe if it has one."""
        convention, law = declaration.convention, LAWS.get(task.group)
        if self.data is not None and task.recipe is None:
            return self.data.posings[task.number].problem(task.operation, self.data.table), None
        if isinstance(task.recipe, Sketch):
            return task.recipe.problem(convention), None
        if law and law.shapes:
            plain = gaussian(
                task.operation, *self._shape(*law.shapes[task.number], task, declaration)
            )
            return convention.restate(
                plain if declaration.precision == FLOAT32 else plain.in_type(np.float32)
            ), None
        recipe = task.recipe or recipe_for(task, numpy_chooser(self.generator(task)), declaration)
        n, p = self._shape(recipe.n, recipe.p, task, declaration)
        recipe = recipe._replace(n=n, p=p)
        centred, standardized = convention.centres, bool(convention.standardize)
        with np.errstate(all="ignore"):  # an overflow is caught, and counted, when judging
            problem = build(recipe, centred=centred, standardized=standardized)
        return convention.restate(problem), recipe

    def _shape(self, n: int, p: int, task: Task, declaration: Declaration) -> tuple[int, int]:
        is_kept = task.recipe or self.profile == "thorough"
        return (n, p) if is_kept else cheaper(n, p, task, declaration)
