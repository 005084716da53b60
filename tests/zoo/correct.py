"""Every correct solver, with the worst grade that its method can earn."""

from tests.zoo.correct_fits import FITS
from tests.zoo.correct_in_float32 import SINGLES
from tests.zoo.correct_iterations import ITERATIONS
from tests.zoo.correct_operations import OPERATIONS
from tests.zoo.practice import PRACTICE

SOLVERS = FITS | OPERATIONS | ITERATIONS | SINGLES | PRACTICE
