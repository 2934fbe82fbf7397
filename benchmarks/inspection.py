"""Time the report's page and `serve`: python -m benchmarks.inspection RUN

RUN is a finished translation run, and is left as it is. One with fewer results than the grid of
`virpioja2007` is padded to that size with copies of its systems.
"""

import json
import shutil
import sys
from collections.abc import Iterator
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from threading import Thread
from time import perf_counter

import httpx
import numpy as np
from playwright.sync_api import sync_playwright

from smt_morph import Run, write_report
from smt_morph.report.answers import Answers
from smt_morph.report.server import listen, web_server
from smt_morph.support import storage

GRID_RESULTS = 66
OPENINGS = 7
WORDS = 25
SENTENCES = 20
FIRST_BOXES = """new Promise(resolve => new MutationObserver((_, observer) => {
    if (!document.querySelector(".diagram .box")) return;
    observer.disconnect();
    requestAnimationFrame(() => setTimeout(() => resolve(performance.now() / 1000)));
}).observe(document, { childList: true, subtree: true }))"""


def padded(run: Run, folder: Path) -> Run:
    """Each copy's tokens are shuffled, so that the page cannot share its data with the original."""
    for part in ("test", "translations", "traces", "statistics"):
        shutil.copytree(run.folder / part, folder / part)
    (folder / "systems").symlink_to(run.folder.absolute() / "systems")
    results, grid, random = (
        run.results.model_copy(deep=True),
        Run(folder, "test"),
        np.random.default_rng(0),
    )
    rows = islice(cycle(run.results.results), max(0, GRID_RESULTS - len(results.results)))
    for number, row in enumerate(rows):
        name = f"{row.system}-{number // len(run.results.results)}"
        old, new = ((system, row.source, row.target) for system in (row.system, name))
        results.results.append(row.model_copy(update={"system": name}))
        results.systems[name] = results.systems[row.system]
        for comparison in run.results.comparisons[:1]:
            if all(known.system != name for known in results.comparisons):
                results.comparisons.append(
                    comparison.model_copy(update={"system": name, "paper_table": None})
                )
        found = run.translations(*old)
        order = random.permutation(len(found.target.tokens))
        target = replace(found.target, tokens=found.target.tokens[order])
        storage.save(replace(found, target=target), grid.trace_path(*new))
        shutil.copytree(run.statistics_path(*old), grid.statistics_path(*new))
        grid.translation_path(*new).parent.mkdir(exist_ok=True)
        shutil.copy(run.translation_path(*old), grid.translation_path(*new))
    results.format_version = 2
    (folder / "results.json").write_text(results.model_dump_json(), "utf-8")
    return grid


def openings(report: Path) -> Iterator[tuple[float, float]]:
    """Seconds until the first phrase boxes are painted, and until all of the page is ready."""
    with sync_playwright() as playwright:
        flags = ["--disable-background-networking", "--disable-component-update"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        for _ in range(OPENINGS):
            page = browser.new_page()
            page.add_init_script(f"window.firstBoxes = {FIRST_BOXES}")
            page.goto(report.as_uri())
            page.wait_for_function("!document.querySelector('[aria-busy]')")
            yield page.evaluate("window.firstBoxes"), page.evaluate("performance.now() / 1000")
            page.close()


def answer_times(run: Run) -> Iterator[tuple[str, list[float]]]:
    """Over HTTP, for test sentences of 25 words with their references, in the last direction."""
    direction = run.results.directions[-1]
    pairs = zip(run.source(*direction), run.references(*direction)[0])
    pairs = sorted(pairs, key=lambda pair: abs(len(pair[0].split()) - WORDS))[: SENTENCES + 1]
    with listen(0) as listening, httpx.Client(trust_env=False, timeout=600) as client:
        server = web_server(Answers(run.folder))
        thread = Thread(target=server.run, args=[[listening]])
        thread.start()
        address = "http://{}:{}/api/explain".format(*listening.getsockname())
        try:
            for row in run.results.results:
                if (row.source, row.target) == direction and not row.outside:
                    asked = {"system": row.system, "direction": row.direction}
                    answers = (
                        client.post(address, json=asked | {"text": text, "reference": reference})
                        for text, reference in pairs
                    )
                    yield (
                        f"{row.system} {row.direction}",
                        [a.raise_for_status().elapsed.total_seconds() for a in answers],
                    )
        finally:
            server.should_exit = True
            thread.join()


def main(folder: str) -> None:
    run, figures = Run(folder), {}
    for name, (first, *seconds) in answer_times(run):
        figures[f"serve, {name}"] = {
            "first": first,
            "median": median(seconds),
            "longest": max(seconds),
        }
    with TemporaryDirectory() as scratch:
        grid, start = padded(run, Path(scratch)), perf_counter()
        report = write_report(grid.folder)
        figures["report"] = {"writing": perf_counter() - start, "MB": report.stat().st_size / 1e6}
        figures["report"] |= dict(
            zip(("first boxes", "ready"), map(median, zip(*openings(report))))
        )
    rounded = {name: {key: round(n, 3) for key, n in own.items()} for name, own in figures.items()}
    print(json.dumps(rounded, indent=2))


if __name__ == "__main__":
    main(*sys.argv[1:])
