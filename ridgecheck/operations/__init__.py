"""The operations, a file each, and the catalogue of their laws."""

from collections.abc import Collection, Sequence
from fnmatch import fnmatchcase

from ridgecheck.errors import UsageError
from ridgecheck.laws.law import Law
from ridgecheck.operations.budget import BUDGET
from ridgecheck.operations.covariance import COVARIANCE
from ridgecheck.operations.cv import CV
from ridgecheck.operations.df import DF
from ridgecheck.operations.dual import DUAL
from ridgecheck.operations.fit import FIT
from ridgecheck.operations.fitted import FITTED
from ridgecheck.operations.fraction import FRACTION
from ridgecheck.operations.gcv import GCV
from ridgecheck.operations.kernel import KERNEL
from ridgecheck.operations.loo import LOO
from ridgecheck.operations.loo_mse import LOO_MSE
from ridgecheck.operations.loo_path import LOO_PATH
from ridgecheck.operations.operation import Operation
from ridgecheck.operations.path import PATH
from ridgecheck.operations.posterior import POSTERIOR
from ridgecheck.operations.predict import PREDICT
from ridgecheck.operations.refit import REFIT
from ridgecheck.operations.select import SELECT
from ridgecheck.operations.stream import STREAM
from ridgecheck.operations.tikhonov import TIKHONOV
from ridgecheck.operations.tuned import TUNED
from ridgecheck.operations.variance import VARIANCE

__all__ = ["FIT", "LAWS", "OPERATIONS", "Operation", "laws_of", "named"]

OPERATIONS = {
    operation.name: operation
    for operation in (
        FIT,
        PREDICT,
        FITTED,
        DUAL,
        KERNEL,
        TIKHONOV,
        PATH,
        LOO,
        LOO_MSE,
        LOO_PATH,
        GCV,
        DF,
        SELECT,
        TUNED,
        CV,
        BUDGET,
        FRACTION,
        STREAM,
        REFIT,
        COVARIANCE,
        POSTERIOR,
        VARIANCE,
    )
}
LAWS = {law.name: law for operation in OPERATIONS.values() for law in operation.laws.values()}


def named(name: str) -> Operation:
    if name not in OPERATIONS:
        raise UsageError(f"There is no operation {name!r}. Use one of {', '.join(OPERATIONS)}.")
    return OPERATIONS[name]


def laws_of(operations: Collection[Operation], only: Sequence[str] = ()) -> list[Law]:
    """The laws of some operations that match any glob, by full name or by either half."""
    laws = [law for law in LAWS.values() if law.operation in operations]

    def matches(law: Law, pattern: str) -> bool:
        return any(fnmatchcase(name, pattern) for name in (law.name, *law.name.split(".")))

    for pattern in only:
        if not any(matches(law, pattern) for law in laws):
            names = ", ".join(map(str, operations))
            raise UsageError(f"No check of {names} matches {pattern!r}. See `ridgecheck list`.")
    return [law for law in laws if not only or any(matches(law, glob) for glob in only)]
