"""ridgecheck's own solvers, judged like any other."""

from ridgecheck.candidates.candidate import Candidate
from ridgecheck.operations import FIT, OPERATIONS, Operation
from ridgecheck.operations.engines import reference_formula
from ridgecheck.operations.loo import LOO

GROUPS: dict[str, list[Operation]] = {"all": list(OPERATIONS.values()), "loo_path": [LOO]}


def candidate(name: str) -> Candidate:
    """A group of operations, or one route to a fit."""
    operations = {operation.name: operation.reference for operation in GROUPS.get(name, [])}
    supports = {"sample_weight", "multi_target", "float32", "integer"}
    return Candidate(
        operations=operations or {FIT.name: reference_formula(name)},
        intercept="free",
        supports=supports | ({"zero_lam"} if name in ("svd", "fit", "all") else set()),
        accuracy="textbook" if name in ("primal", "dual") else "stable",
    )
