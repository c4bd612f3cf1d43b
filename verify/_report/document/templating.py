"""The pages that a document's blocks are set in."""

from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined

from verify._report.saving import SIGNATURE


@cache
def _environment() -> Environment:
    # Each format escapes its own text; braces and per cent signs are left to LaTeX and CSS.
    return Environment(
        loader=PackageLoader(__package__),
        undefined=StrictUndefined,
        keep_trailing_newline=True,
        variable_start_string="[[",
        variable_end_string="]]",
        block_start_string="[%",
        block_end_string="%]",
        comment_start_string="[!",
        comment_end_string="!]",
    )


def fill(template: str, **parts: str) -> str:
    return _environment().get_template(template).render(signature=SIGNATURE, **parts)
