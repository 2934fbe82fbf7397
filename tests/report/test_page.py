"""The report in a real browser, with no network."""

import json
import shutil

import pytest
from helpers import smt_morph
from playwright.sync_api import expect, sync_playwright

from smt_morph.report import inspector
from smt_morph.report.html import write_report
from smt_morph.report.search import search_phrases
from smt_morph.report.traces import PAIRED_FILTERS, study_phrases
from smt_morph.system.translator import Translator

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
ODD_NAME = "<b>$x_1$ & [red]"

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def report(small_run):
    return write_report(small_run.folder)


@pytest.fixture(scope="module")
def tab():
    if not CHROMIUM:
        pytest.skip("no chromium on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        yield browser.new_context(offline=True).new_page()
        browser.close()


@pytest.fixture
def page(tab, report, tmp_path):
    """A copy of the page, alone in its folder. It may neither fail nor ask for anything."""
    alone = tmp_path / "alone.html"
    shutil.copy(report, alone)
    faults, requests = [], []
    tab.on("pageerror", lambda error: faults.append(error))
    tab.on("request", lambda request: requests.append(request.url))
    tab.goto(alone.as_uri())
    settle(tab)
    yield tab
    assert not faults
    assert [url for url in requests if not url.startswith(("data:", "blob:"))] == [alone.as_uri()]


def settle(page):
    expect(page.locator("[aria-busy]")).to_have_count(0)


def choose(page, **choices):
    for control, value in choices.items():
        page.select_option(f"#{control}", value)
    settle(page)


def test_the_page_opens_with_its_finding_and_plots(page):
    assert page.inner_text("h1").startswith("The morph system scores")
    assert page.locator("#table-7 tr.published").count() == 1
    widths = page.locator("figure img").evaluate_all("plots => plots.map(p => p.naturalWidth)")
    assert len(widths) == 2 and all(widths)
    page.set_viewport_size({"width": 380, "height": 720})
    assert page.evaluate("document.documentElement.scrollWidth") == 380
    page.set_viewport_size({"width": 1280, "height": 720})


def test_markup_in_sentences_and_names_stays_text(page, markup):
    page.check("#every-system")
    settle(page)
    first = page.locator(".sentence").first
    assert first.locator(".words").all_inner_texts()[:3] == [markup] * 3
    assert first.locator("b").all_inner_texts() == ["word", "morph", ODD_NAME]
    first.locator(".box.copied").first.click()
    expect(page.locator("#pair-list td").first).to_have_text(markup.split()[0])
    assert ODD_NAME in page.locator("#table-6 tbody th").all_inner_texts()
    assert page.evaluate("window.ran") is None


def test_filters_choose_the_sentences_that_the_api_does(page, small_run):
    for only in PAIRED_FILTERS:
        choose(page, direction="sv→fi", filter=only)
        studied = study_phrases(small_run.folder, "sv-fi", only=only)
        assert page.inner_text("#sentence-count").endswith(f" of {len(studied)}")
        outputs = [output for sentence in studied[:5] for output in sentence.outputs.values()]
        assert page.locator(".output .words").all_inner_texts() == [o.translation for o in outputs]
        phrases = [phrase for output in outputs for phrase in output.phrases]
        assert page.locator(".diagram path[d]").count() == len(phrases)
        assert page.locator(".diagram .copied").count() == 2 * sum(p.copied for p in phrases)
    page.fill("#containing", "nowhere")
    expect(page.locator("#sentence-count")).to_have_text("No such sentence")


def test_everything_is_reached_by_keyboard(page, small_run):
    keys = page.keyboard
    page.focus("nav a[href='#sentences']")
    keys.press("Enter")
    for key in ["Tab", "ArrowDown", *["Tab"] * 3, "ArrowDown", *["Tab"] * 4]:
        keys.press(key)
        settle(page)
    keys.press("Enter")
    assert page.inner_text("#sentence-count").startswith("6–10 of")
    for key in ("Tab", "Tab", "ArrowRight"):
        keys.press(key)
    phrase = study_phrases(small_run.folder, "sv-fi", only="inner")[5].outputs["morph"].phrases[1]
    titles = page.locator(".box.active .morph").evaluate_all("all => all.map(m => m.title)")
    assert titles == phrase.source + phrase.target
    keys.press("Enter")
    expect(page.locator("#query")).to_be_focused()
    assert page.input_value("#query") == " ".join(phrase.source)


@pytest.mark.parametrize(
    "query", ["regeringen", "*/SUF", "* kommission*", "[x]", "*ingen", "regeringe*", "förslag+"]
)
def test_search_finds_the_used_pairs_that_the_api_does(page, small_run, query):
    choose(page, direction="sv→fi")
    page.fill("#query", query)
    settle(page)
    system = Translator.load(small_run.system_path("morph", "sv", "fi"))
    found = {(*p.source, 0, *p.target): p for p in search_phrases(system, query, limit=10**6).pairs}
    traced = (s.outputs["morph"] for s in study_phrases(small_run.folder, "sv-fi"))
    used = {(*p.source, 0, *p.target) for output in traced for p in output.phrases} & set(found)
    assert used
    first = page.locator("#pair-list tbody:has(.example)").first
    source, target = (
        first.locator("td").nth(n).locator(".morph").evaluate_all("all => all.map(m => m.title)")
        for n in (0, 1)
    )
    pair = found[(*source, 0, *target)]
    figures = list(map(float, first.locator(".figure").all_inner_texts()[1:]))
    assert figures == pytest.approx([pair.extractions, *pair.scores.values()], rel=0.06)
    assert f" of {len(used)} pairs" in page.inner_text("#pair-count")


def test_a_word_gets_its_tree(page, small_run):
    word = max(small_run.test_text("fi").sentence(30), key=len)
    page.fill("#tree-word", word)
    expect(page.locator("#tree > .node > .morph")).to_have_text(f"{word}STM")
    assert "".join(page.locator("#tree b").all_inner_texts()) == word


def test_a_table_downloads_as_the_file_beside_the_report(page, report):
    with page.expect_download() as download:
        page.click("#table-6 >> text=LaTeX")
    assert download.value.path().read_bytes() == (report.parent / "tables/table-6.tex").read_bytes()


def test_a_large_run_without_its_models_shows_its_first_sentences(
    tab, small_run, tmp_path, monkeypatch
):
    shutil.copytree(small_run.folder, tmp_path / "run", ignore=lambda *_: ["systems", "stages"])
    monkeypatch.setattr(inspector, "MOST_SENTENCES", 6 * 20)
    tab.goto(write_report(tmp_path / "run").as_uri())
    expect(tab.locator("#sentence-count")).to_have_text("1–5 of 20")
    assert "the first 20 test sentences" in tab.inner_text("#sentences > p")
    tab.fill("#query", "*")
    expect(tab.locator("#pair-count")).to_contain_text("no scores")


def test_the_command_writes_the_same_bytes_again(report):
    before = report.read_bytes()
    printed = json.loads(smt_morph("report", report.parent, "--json").stdout)
    assert printed["tables"]["table-6"]["rows"][2][0] == ODD_NAME
    assert report.read_bytes() == before
