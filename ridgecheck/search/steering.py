"""Letting Hypothesis choose the problems, and climb towards the largest error over bound."""

from collections.abc import Callable
from math import log10

from hypothesis import HealthCheck, Phase, Verbosity, given, seed, settings, target
from hypothesis import strategies as st

from ridgecheck.problems.recipes import Chooser, Recipe
from ridgecheck.search.strategies import hypothesis_chooser

# Ratios outside this range all say the same: far inside the bound, or far outside it.
FLATTEST, STEEPEST = 1e-9, 1e3


def steer(
    choose_recipe: Callable[[Chooser], Recipe],
    ratio_of: Callable[[Recipe], float],
    examples: int,
    seed_number: int,
) -> None:
    """A failure is not raised but left in the tally, so that the search goes on past known ones,
    and the witness is shrunk entry by entry, which Hypothesis cannot do through a recipe."""

    @st.composite
    def recipes(draw: st.DrawFn) -> Recipe:
        return choose_recipe(hypothesis_chooser(draw))

    @seed(seed_number)
    @settings(
        max_examples=examples,
        phases=[Phase.generate, Phase.target],
        database=None,
        deadline=None,
        verbosity=Verbosity.quiet,
        suppress_health_check=list(HealthCheck),
    )
    @given(recipes())
    def climb(recipe: Recipe) -> None:
        target(log10(min(max(FLATTEST, ratio_of(recipe)), STEEPEST)))

    climb()
