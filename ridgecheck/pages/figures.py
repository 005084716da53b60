"""Matplotlib figures as part of a page."""

import io
import warnings

import matplotlib
from markupsafe import Markup
from matplotlib.figure import Figure


def new_figure(width: float, height: float) -> Figure:
    """Return a figure of this size in inches, which needs no display and no pyplot state."""
    return Figure(figsize=(width, height), layout="constrained")


def literal(text: str) -> str:
    """Protect a user's text in a label: Matplotlib typesets `$x$` and hides `_name`."""
    return text.replace("$", r"\$").replace("_", "\N{ZERO WIDTH SPACE}_", text.startswith("_"))


def inline_svg(figure: Figure, description: str) -> Markup:
    """Return the figure as an `<svg>` element, described for readers who cannot see it."""
    document = io.StringIO()
    settings = matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": description})
    with settings, warnings.catch_warnings():
        # The browser draws the text, so it need not be in Matplotlib's own font.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        metadata = dict.fromkeys(["Creator", "Date", "Format", "Type"])
        figure.savefig(document, format="svg", metadata=metadata)
    _, _, element = document.getvalue().partition("<svg")
    return Markup('<svg role="img" aria-label="{}"').format(description) + Markup(element)
