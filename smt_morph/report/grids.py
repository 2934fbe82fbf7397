"""A sentence pair's word alignment, drawn as a grid of text."""

from collections.abc import Iterable, Sequence

from rich.cells import cell_len

LINKED, UNLINKED, IN_PHRASE = "■", "·", "□"


def alignment_grid(
    source: Sequence[str],
    target: Sequence[str],
    links: Iterable[tuple[int, int]],
    phrase: tuple[range, range] = (range(0), range(0)),
) -> list[str]:
    """A row for each source token, and a column for each target token, whose name hangs below.

    The unlinked cells of a `phrase` pair are drawn as boxes.
    """
    linked, margin = set(links), max(map(cell_len, source), default=0) + 1

    def cell(row: int, column: int) -> str:
        if (row, column) in linked:
            return LINKED
        return IN_PHRASE if row in phrase[0] and column in phrase[1] else UNLINKED

    columns = range(len(target))
    rows = [
        token + " " * (margin - cell_len(token)) + " ".join(cell(row, n) for n in columns)
        for row, token in enumerate(source)
    ]
    return rows + [f"{' ' * margin}{'│ ' * n}└ {target[n]}" for n in reversed(columns)]
