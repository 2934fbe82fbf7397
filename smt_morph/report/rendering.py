"""Filling the HTML templates. Whatever they are given is escaped."""

import re
from base64 import b64encode
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined

from smt_morph.report.document import Row, Table

LONGEST_WORD = 14
"""In letters. On paper, a longer word may be broken anywhere."""
EMS_A_LETTER = 0.64
EMS_OF_PADDING = 1.5


def render(template: str, **values: object) -> str:
    return _templates().get_template(template).render(values)


def least_width(table: Table) -> float:
    """In ems, with its text wrapped. On paper the font shrinks until that much fits."""
    columns = zip(*(row.all_cells for row in [Row(table.header), *table.rows]))
    letters = (max(min(LONGEST_WORD, _longest_word(c.text)) for c in cells) for cells in columns)
    return round(sum(EMS_A_LETTER * count + EMS_OF_PADDING for count in letters), 1)


def _longest_word(text: str) -> int:
    return max(map(len, text.split()), default=0)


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
    templates.tests["long"] = lambda text: _longest_word(text) > LONGEST_WORD
    templates.filters["anchor"] = lambda title: re.sub(r"\W+", "-", title.lower())
    templates.filters["base64"] = lambda text: b64encode(text.encode()).decode()
    templates.filters["least_width"] = least_width
    return templates
