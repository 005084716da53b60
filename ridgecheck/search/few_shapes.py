"""A short list of shapes, for code that is compiled anew for each."""

from math import log

from ridgecheck.problems.recipes import Recipe

_TALL = ((5, 1), (3, 2), (6, 3), (7, 6), (12, 5), (20, 9), (30, 3), (129, 40))
SHAPES = ((1, 1), (2, 2), (4, 4), (16, 16), *_TALL, *(shape[::-1] for shape in _TALL))


def in_a_usual_shape(recipe: Recipe) -> Recipe:
    """The nearest that is likewise tall, square or wide."""

    def distance(shape: tuple[int, int]) -> tuple[bool, float]:
        n, p = shape
        is_other_kind = (n > p, n < p) != (recipe.n > recipe.p, recipe.n < recipe.p)
        return is_other_kind, abs(log(n / recipe.n)) + abs(log(p / recipe.p))

    n, p = min((each for each in SHAPES if each[0] >= recipe.operation.least_rows), key=distance)
    return recipe._replace(n=n, p=p)
