"""Filling the HTML templates. Whatever they are given is escaped."""

import re
from base64 import b64encode
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined

from smt_morph.report.document import Table

LABEL_EMS = 8
EMS_A_LETTER = 0.64
EMS_OF_PADDING = 1.5


def render(template: str, **values: object) -> str:
    return _templates().get_template(template).render(values)


def least_width(table: Table) -> float:
    """In ems, with its text wrapped. On paper the font shrinks until that much fits."""
    figures = zip(table.header[table.label_columns :], *(row.cells for row in table.rows))
    letters = [
        max(min(9, max(map(len, title.split()), default=0)), *(len(cell.text) for cell in cells))
        for title, *cells in figures
    ]
    figures_width = sum(EMS_A_LETTER * count + EMS_OF_PADDING for count in letters)
    return round(LABEL_EMS * table.label_columns + figures_width, 1)


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("smt_morph.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.tests["table"] = lambda part: isinstance(part, Table)
    templates.filters["anchor"] = lambda title: re.sub(r"\W+", "-", title.lower())
    templates.filters["base64"] = lambda text: b64encode(text.encode()).decode()
    templates.filters["least_width"] = least_width
    return templates
