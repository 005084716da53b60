"""What a benchmark's process is told through its environment."""

import os
import re
import shlex

QUICK_VARIABLE = "RIDGECHECK_QUICK"
CANDIDATES_VARIABLE = "RIDGECHECK_CANDIDATES"
JOURNAL_VARIABLE = "RIDGECHECK_JOURNAL"


def is_quick() -> bool:
    return os.environ.get(QUICK_VARIABLE, "") not in ("", "0")


def asv_name(target: str) -> str:
    """asv's pages would read markup in a name as HTML."""
    return re.sub(r"[^\w.:/-]", "_", target, flags=re.ASCII)


def candidate_targets() -> dict[str, str]:
    """Return the targets by their names in asv."""
    targets = shlex.split(os.environ.get(CANDIDATES_VARIABLE, ""))
    return {asv_name(target): target for target in targets}
