"""A document as files: the format follows the suffix of the path."""

import hashlib
from pathlib import Path

from verify._core.errors import InputError, Place
from verify._report.document import html, latex, markdown
from verify._report.document.markup import Document, Figure, slug
from verify._report.plots.draw import render

_FORMATS = {".html": "html", ".htm": "html", ".md": "md", ".markdown": "md", ".tex": "tex"}
_FIGURES = "verify-figures"


def format_of(path: Path, *, fragment: bool = False) -> str:
    if (suffix := path.suffix.lower()) not in _FORMATS:
        raise InputError("a report's name must end in .html, .md or .tex", Place(str(path)))
    if fragment and _FORMATS[suffix] != "tex":
        raise InputError("a fragment is LaTeX, so its name must end in .tex", Place(str(path)))
    return _FORMATS[suffix]


def files(document: Document, path: Path, *, fragment: bool = False) -> dict[Path, bytes]:
    """The files of a report: any figures, in a folder beside it, and then the report itself."""
    form = format_of(path)
    if form == "html":
        return {path: html.page(document).encode()}
    in_latex = latex.fragment if fragment else latex.page
    write, picture = (markdown.page, "svg") if form == "md" else (in_latex, "pdf")
    figures: dict[Path, bytes] = {}

    def keep(figure: Figure) -> str:
        # Named by content, so that two reports in one folder can't replace each other's figures.
        data = render(figure.chart, picture)
        name = f"{_FIGURES}/{slug(figure.name)}-{hashlib.sha256(data).hexdigest()[:8]}.{picture}"
        figures[path.parent / name] = data
        return name

    text = write(document, keep)
    return {**figures, path: text.encode()}
