"""What a benchmark's process is told through its environment."""

import os
import re
import shlex

QUICK_VARIABLE = "RIDGECHECK_QUICK"
CANDIDATES_VARIABLE = "RIDGECHECK_CANDIDATES"
JOURNAL_VARIABLE = "RIDGECHECK_JOURNAL"


def is_quick() -> bool:
    return os.environ.get(QUICK_VARIABLE, "") not in ("", "0")


def candidate_targets() -> dict[str, str]:
    """Return the targets by their names in asv, whose pages would read markup in a name as HTML."""
    targets = shlex.split(os.environ.get(CANDIDATES_VARIABLE, ""))
    return {re.sub(r"[^\w.:/-]", "_", target, flags=re.ASCII): target for target in targets}
