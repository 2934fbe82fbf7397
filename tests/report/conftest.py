import gzip
import shutil

import pytest
from helpers import AWKWARD_TOKENS
from report.browsing import settle

from smt_morph import Request, Resources, Run, run_experiment
from smt_morph.support.settings import shipped_folder

MARKUP = "<script>window.ran=1</script> <!-- <img/src=x/onerror=window.ran=1>"

EXPERIMENT = """
description = "<script>window.ran=1</script>"
directions = ["sv-fi", "fi-sv"]
baseline = "word"

[systems.word]
units = "word"

[systems.morph]
units = "morph"

[systems."<b>$x_1$ & [red]"]
units = "morph"
segment = "source"
"""


LATIN = "abcdefghijklmnopqrstuvwxyzåäöæø"
SCRIPTS = {
    "he": str.maketrans(LATIN, "אבכדעפגהיחקלמנוףךרסטץשםןזצתתאאא"),
    "ar": str.maketrans(LATIN, "ابتثجحخدذرزسشصضطظعغفقكلمنهويةىء"),
}


def sample(part, language):
    packed = (shipped_folder("europarl") / "sample" / f"{part}.{language}.gz").read_bytes()
    return gzip.decompress(packed).decode().splitlines()


@pytest.fixture(scope="session")
def markup():
    return MARKUP


@pytest.fixture(scope="session")
def small_run(tmp_path_factory):
    """Three systems on part of the sample. The test set starts with markup and an empty line."""
    folder = tmp_path_factory.mktemp("report")
    awkward = [f"{token} ." for token in AWKWARD_TOKENS]
    parts = {"train": (600, awkward * 3), "dev": (30, []), "test": (60, [MARKUP, "", *awkward])}
    for part, (size, first) in parts.items():
        for language in ("sv", "fi"):
            lines = [*first, *sample(part, language)[:size]]
            (folder / f"{part}.{language}").write_text("\n".join(lines) + "\n", "utf-8")
    (folder / "small.toml").write_text(EXPERIMENT, "utf-8")
    status = run_experiment(folder / "small.toml", Request(folder / "run", folder), Resources(1))
    assert not status.failed
    return Run(folder / "run")


@pytest.fixture(scope="session")
def raw_run(tmp_path_factory):
    """Pair folders of raw text, with a morph-aware and an outside system.

    Its Hebrew and Arabic are the sample's Finnish and Swedish in other letters.
    """
    folder = tmp_path_factory.mktemp("raw")
    for pair in ("ar-he", "sv-he"):
        (folder / pair).mkdir()
        for part, size in {"train": 400, "dev": 20, "test": 20}.items():
            for language, original in zip(pair.split("-"), ("sv", "fi")):
                text = [
                    line.replace(" .", ".").replace(" ,", ",") for line in sample(part, original)
                ]
                lines = [
                    line.translate(SCRIPTS.get(language, {})).capitalize() for line in text[:size]
                ]
                lines[0] = f"NATO {lines[0]}" if part == "test" else lines[0]
                (folder / pair / f"{part}.{language}").write_text("\n".join(lines) + "\n", "utf-8")
        shutil.copy(folder / pair / "test.he", folder / f"{pair}.txt")
    experiment = {
        "directions": ["ar-he", "sv-he"],
        "baseline": "word",
        "defaults": {"tuning": {"rounds": 1}},
        "systems": {
            "word": {"units": "word"},
            "aware": {"units": "morph-aware", "context": {"epochs": 0}},
            "perfect": {"translations": str(folder / "{source}-{target}.txt")},
        },
    }
    assert not run_experiment(experiment, Request(folder / "run", folder), Resources(1)).failed
    return Run(folder / "run")


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import expect, sync_playwright

    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("no chromium on PATH")
    expect.set_options(timeout=20_000)
    flags = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    with sync_playwright() as playwright:
        started = playwright.chromium.launch(executable_path=chromium, args=flags)
        yield started
        started.close()


@pytest.fixture
def visit(browser):
    """Opens an address in a new tab, which may neither fail nor ask for anything from elsewhere."""
    contexts, faults = [], []

    def visit(address, **options):
        contexts.append(browser.new_context(**options))
        tab, home = contexts[-1].new_page(), address.partition("?")[0].partition("#")[0]
        own = (home, "data:", "blob:")
        tab.on("pageerror", lambda error: faults.append(error))
        tab.on("request", lambda sent: sent.url.startswith(own) or faults.append(sent.url))
        tab.goto(address)
        return settle(tab)

    yield visit
    for context in contexts:
        context.close()
    assert not faults
