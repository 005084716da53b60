"""What every HTML page shares: the frame, the style and inline figures."""

from ridgecheck.pages.figures import inline_svg, literal, new_figure
from ridgecheck.pages.rendering import render

__all__ = ["inline_svg", "literal", "new_figure", "render"]
