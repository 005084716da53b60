"""Keeping the user's values out of what is reported."""

import re
from dataclasses import replace

from ridgecheck.laws.law import Violation
from ridgecheck.results import Finding

NOTE = "Your values are left out. --show-data shows them, in a shrunk case."


def withheld(finding: Finding) -> Finding:
    """An exception, a warning or a crash may quote the input, so only where it arose is kept."""
    violation, miss = finding.violation, finding.violation.miss
    message = violation.message
    if miss and miss.error < float("inf"):
        share = f"{miss.error / miss.size:.2g} of its size" if miss.size else "large"
        message = re.sub(
            r"(?<= is )(above the least by )?[^ ]+, where .*",
            f"{share}, which is more than is allowed",
            message,
        )
    elif violation.origin and violation.kind != "mutation":
        message = f"it raised {violation.kind}"
    elif violation.kind == "malformed":
        message = message.partition(":")[0]
    frames = re.findall(r"(?m)^  File .*, line \d+.*$", violation.trace)
    warnings = tuple(dict.fromkeys(text.partition(":")[0] for text in violation.warnings))
    hidden = Violation(
        violation.kind,
        message,
        violation.ratio,
        None,
        violation.grade,
        "\n".join(frames),
        violation.origin,
        warnings,
    )
    return replace(finding, violation=hidden, witnesses=[], note=NOTE, is_private=True)
