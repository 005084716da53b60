"""Templates to self-contained pages."""

from base64 import b64encode
from hashlib import sha256

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup


def render(package: str, template: str, **context: object) -> str:
    """Fill a template from the `templates` folder of `package`, escaping every value.

    The template extends "base.html", whose blocks are `title`, `style` and `body`.
    """
    environment = Environment(
        loader=ChoiceLoader([PackageLoader(package), PackageLoader("ridgecheck.pages")]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    # The page's policy lets this script run, and no other.
    script = environment.get_template("copy.js").render()
    digest = b64encode(sha256(script.encode()).digest()).decode()
    return environment.get_template(template).render(
        context, script=Markup(script), script_digest=digest
    )
