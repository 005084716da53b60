"""Templates to self-contained pages."""

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined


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
    return environment.get_template(template).render(context)
