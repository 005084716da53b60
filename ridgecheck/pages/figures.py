"""Matplotlib figures as part of a page."""

import io
import re

import matplotlib
from markupsafe import Markup
from matplotlib.figure import Figure

# These colours follow the page's theme. Any other stays as it is drawn.
INK, PAGE, RULE, MUTED = "#000000", "#ffffff", "#dde2e8", "#5b6675"
THEMED = {INK: "--ink", PAGE: "--page", RULE: "--rule", MUTED: "--muted"}


def new_figure(width: float, height: float) -> Figure:
    """Return a figure of this size in inches, which needs no display and no pyplot state."""
    return Figure(figsize=(width, height), layout="constrained")


def inline_svg(figure: Figure, description: str) -> Markup:
    """Return the figure as an `<svg>` element, described for readers who cannot see it."""
    document = io.StringIO()
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": description}):
        metadata = dict.fromkeys(["Creator", "Date", "Format", "Type"])
        figure.savefig(document, format="svg", metadata=metadata)
    _, _, element = document.getvalue().partition("<svg")
    element = re.sub(f"(?<=: )({'|'.join(THEMED)})", lambda at: f"var({THEMED[at[0]]})", element)
    return Markup('<svg role="img" aria-label="{}"').format(description) + Markup(element)
