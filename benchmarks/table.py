"""Results as Markdown and JSON."""

import json
import platform
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path

from benchmarks.measure import Usage
from smt_morph import __version__
from smt_morph.corpus.lines import write_lines
from smt_morph.support.threads import job_count

HEADER = (
    "| task | program | CPU s | wall s | peak MiB | quality | our speed-up |",
    "|---|---|--:|--:|--:|---|--:|",
)


@dataclass
class Row:
    task: str
    program: str
    usage: Usage | None
    """None if the program or its data is absent."""
    quality: dict[str, float] = field(default_factory=dict)
    speedup: float | None = None

    def against(self, ours: Usage) -> "Row":
        """The row of a peer, with its CPU time as a multiple of ours."""
        self.speedup = self.usage.cpu_seconds / ours.cpu_seconds if self.usage else None
        return self

    def markdown(self) -> str:
        used = ["absent", "", ""]
        if self.usage:
            cpu, wall, peak = asdict(self.usage).values()
            used = [f"{cpu:,.2f}", f"{wall:,.2f}", f"{peak:,.0f}"]
        quality = "; ".join(f"{name} {round(value, 3):,}" for name, value in self.quality.items())
        speedup = f"{self.speedup:.1f}×" if self.speedup else ""
        return f"| {' | '.join([self.task, self.program, *used, quality, speedup])} |"


def markdown(rows: Iterable[Row]) -> Iterator[str]:
    yield from HEADER
    yield from map(Row.markdown, rows)


def save_results(name: str, rows: list[Row], options: dict[str, object], folder: Path) -> None:
    machine = {"platform": platform.platform(), "cores": job_count(None)}
    record = {"version": __version__, **machine, **options, "rows": list(map(asdict, rows))}
    write_lines(folder / f"{name}.json", [json.dumps(record, indent=1, ensure_ascii=False)])
    write_lines(folder / f"{name}.md", markdown(rows))
