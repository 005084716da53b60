"""Hypothesis strategies over the same families as the sweep.

They draw the structure and build the arrays with NumPy. Drawing each entry is several times
slower, and seldom gives a matrix of full rank.
"""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

from hypothesis import strategies as st

from ridgecheck.problems.build import build
from ridgecheck.problems.problem import Problem
from ridgecheck.problems.recipes import Recipe, choose_features, choose_recipe, choose_shape


@st.composite
def recipes(
    draw: st.DrawFn,
    /,
    operation: str = "fit",
    *,
    supports: Collection[str] = (),
    largest: int = 8,
    shapes: st.SearchStrategy[tuple[int, int]] | None = None,
    **fixed: Any,
) -> Recipe:
    """Recipes of every family. `fixed` pins fields, as in base="low rank"."""

    def choose(low: int, high: int) -> int:
        return draw(st.integers(low, high))

    shape = choose_shape(choose, largest) if shapes is None else draw(shapes)
    features = choose_features(choose, operation, supports)
    return replace(choose_recipe(choose, operation, shape, features), **fixed)


def problems(
    operation: str = "fit", *, centred: bool = False, **options: Any
) -> st.SearchStrategy[Problem]:
    """Problems with canonical penalties. The options are those of `recipes`."""
    return recipes(operation, **options).map(lambda recipe: build(recipe, centred=centred))
