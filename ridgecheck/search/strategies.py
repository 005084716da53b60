"""Hypothesis strategies over the same families as the sweep.

They draw the structure and build the arrays with NumPy. Drawing each entry is several times
slower, and seldom gives a matrix of full rank.
"""

from collections.abc import Collection
from typing import Any

from hypothesis import strategies as st

from ridgecheck.operations.operation import Operation
from ridgecheck.problems.recipes import Chooser, Recipe, choose_features, choose_recipe


def hypothesis_chooser(draw: st.DrawFn) -> Chooser:
    return lambda low, high: draw(st.integers(low, high))


@st.composite
def recipes(
    draw: st.DrawFn,
    /,
    operation: Operation,
    shapes: st.SearchStrategy[tuple[int, int]],
    *,
    supports: Collection[str] = (),
    **fixed: Any,
) -> Recipe:
    """Recipes of every family. `fixed` pins fields, as in base="low rank"."""
    choose, shape = hypothesis_chooser(draw), draw(shapes)
    features = choose_features(choose, operation, supports)
    return choose_recipe(choose, operation, shape, features)._replace(**fixed)
