"""The report of a real run, in a real browser."""

import json
import re
import shutil

import pytest
from helpers import smt_morph
from playwright.sync_api import expect
from report.browsing import choose, click, labels, lefts, settle, texts, type_in

from smt_morph import Translator, search_phrases, study_phrases, write_report
from smt_morph.explain.sentences import explain
from smt_morph.report import embedding, inspector
from smt_morph.report.traces import PAIRED_FILTERS

ODD_NAME = "<b>$x_1$ & [red]"


@pytest.fixture(scope="module")
def report(small_run):
    return write_report(small_run.folder)


@pytest.fixture(scope="module")
def address(report, tmp_path_factory):
    """Of a copy that is alone in its folder."""
    return shutil.copy(report, tmp_path_factory.mktemp("alone") / "report.html").as_uri()


@pytest.fixture
def page(visit, address):
    return visit(f"{address}?direction=sv-fi")


@pytest.fixture(scope="module")
def raw_address(raw_run):
    return write_report(raw_run.folder).as_uri()


@pytest.fixture(scope="module")
def morph(small_run):
    return Translator.load(small_run.system_path("morph", "sv", "fi"))


def study(run, only="all"):
    return study_phrases(run.folder, "sv-fi", only=only)


def test_the_page_opens_with_its_finding_and_downloads(page, report):
    assert page.inner_text("h1").startswith("The morph system scores")
    widths = page.locator("figure img").evaluate_all("plots => plots.map(p => p.naturalWidth)")
    assert len(widths) == 3 and all(widths)
    for link, file in (
        ("#bleu >> text=LaTeX", "tables/bleu.tex"),
        ("#plot-gains a", "plots/gains.svg"),
    ):
        with page.expect_download() as download:
            page.click(link)
        assert download.value.path().read_bytes() == (report.parent / file).read_bytes()


def test_markup_in_sentences_names_and_the_address_stays_text(visit, address, markup):
    page = visit(f"{address}?every=1&query={markup}&word={markup}&open=1:1:word")
    first = page.locator(".sentence").first
    assert first.locator(".words").all_inner_texts()[:3] == [markup] * 3
    assert first.locator(".output > div > b").all_inner_texts() == ["word", "morph", ODD_NAME]
    assert page.inner_text("#panel > h4").startswith(markup.split()[0])
    assert markup in page.inner_text("#pair-list") and markup in page.inner_text("#tree")
    assert ODD_NAME in texts(page, "#bleu tbody th")
    assert page.evaluate("window.ran") is None


def test_filters_choose_the_sentences_that_the_api_does(page, small_run):
    for only in set(PAIRED_FILTERS) - {"guessed"}:
        choose(page, filter=only)
        studied = study(small_run, only)
        assert page.inner_text("#sentence-count").endswith(f" of {len(studied)}")
        outputs = [output for sentence in studied[:5] for output in sentence.outputs.values()]
        assert texts(page, ".output .words") == [output.translation for output in outputs]
        phrases = [phrase for output in outputs for phrase in output.phrases]
        expect(page.locator(".diagram path[d]")).to_have_count(len(phrases))
        assert page.locator(".diagram .copied").count() == 2 * sum(p.copied for p in phrases)


def test_back_and_reload_return_to_the_same_list(visit, address, small_run):
    page = visit(address)
    choose(page, direction="sv-fi", filter="inner")
    click(page, "#sentences .below >> text=Next")
    numbers = [f"Sentence {s.outputs['morph'].number}" for s in study(small_run, "inner")[5:10]]
    sentences = texts(page, ".sentence .words")
    page.goto("about:blank")
    for returning in (page.go_back, page.reload):
        returning()
        settle(page)
        assert [page.input_value(f"#{key}") for key in ("direction", "filter")] == [
            "sv-fi",
            "inner",
        ]
        assert texts(page, ".sentence h3") == numbers
        assert texts(page, ".sentence .words") == sentences


def test_a_link_leads_to_any_sentence_and_its_open_panel(visit, page, small_run):
    while not page.locator("#sentence-33").count():
        click(page, "#sentences .pager >> text=Next")
    click(page, "#sentence-33 h3 a")
    click(page, "#sentence-33 .box")
    other = visit(page.url)
    expect(other.locator("#sentence-33 h3")).to_be_in_viewport()
    assert texts(other, "#sentence-33 .words")[0] == small_run.source("sv", "fi")[32]
    assert other.inner_text("#sentence-33 #panel") == page.inner_text("#panel")


@pytest.mark.parametrize("explained", [True, False])
def test_a_clicked_phrase_has_its_details_beside_it_among_its_rivals(
    visit, address, small_run, morph, explained, tmp_path, monkeypatch
):
    if not explained:
        shutil.copytree(small_run.folder, tmp_path / "run", ignore=lambda *_: ["stages"])
        monkeypatch.setattr(embedding, "EXPLAINED_WORDS", 1)
        address = write_report(tmp_path / "run").as_uri()
    page = visit(f"{address}?direction=sv-fi&sentence=30#sentence-30")
    phrase = study(small_run)[29].outputs["morph"].phrases[0]
    box = page.locator("#sentence-30 .output").last.locator(".boxes:last-child .box").first
    before = box.bounding_box()
    click(page, box)
    assert box.bounding_box() == before
    assert 0 < page.locator("#panel").bounding_box()["y"] - before["y"] < 250
    assert labels(page.locator("#panel .pairs .chosen")) == phrase.source + phrase.target
    table = search_phrases(morph, " ".join(phrase.source), exact=True, limit=10**6).pairs
    chances = sorted((p.scores["p(e|f)"] for p in table if p.source == phrase.source), reverse=True)
    assert f"In the phrase table: {len(chances)} translation" in page.inner_text("#panel")
    shown = list(map(float, texts(page, "#panel .pairs td:nth-child(7)")))
    assert shown[:3] == pytest.approx(chances[:3], rel=0.06)
    assert ("Its rivals" in page.inner_text("#panel")) == explained
    page.keyboard.press("Escape")
    expect(page.locator("#panel")).to_have_count(0)


def test_why_this_and_why_not_give_the_explanations_figures(page, small_run, morph):
    lines, references = (
        small_run.source("sv", "fi")[22:23],
        small_run.references("sv", "fi")[0][22:23],
    )
    found = explain(morph, lines, references, tokenized=True)[0].as_json()
    page.goto(f"{page.url}&sentence=23&open=why:23:morph")
    sums = [float(text.replace("−", "-")) for text in texts(settle(page), "#panel td:last-child")]
    shares = [sum(phrase["contributions"].values()) for phrase in found["phrases"]]
    assert sums == pytest.approx([*shares, found["score"]], abs=0.02)
    click(page, page.locator("#sentence-23 .question[value=not]").last)
    assert page.inner_text("#panel .verdict") == found["reference"]["summary"]


def test_everything_is_reached_by_keyboard(page, small_run):
    def press(*keys):
        for key in keys:
            page.keyboard.press(key)
            settle(page)

    page.focus("nav a[href='#sentences']")
    press("Enter", *["Tab"] * 4, "ArrowDown", *["Tab"] * 4, "Enter")
    assert page.inner_text("#sentence-count").startswith("6–10 of")
    press(*["Tab"] * 5, "ArrowRight")
    phrase = study(small_run, "inner")[5].outputs["morph"].phrases[1]
    assert labels(page.locator(".box.active")) == phrase.source + phrase.target
    press("Enter")
    assert labels(page.locator("#panel > h4")) == phrase.source + phrase.target


def test_search_finds_the_used_pairs_that_the_api_does(page, small_run, morph):
    traced = [sentence.outputs["morph"] for sentence in study(small_run)]
    used = {(*p.source, 0, *p.target) for output in traced for p in output.phrases}
    for query in [
        "Regeringen",
        "*/SUF",
        "* kommission*",
        "[x]",
        "*ingen",
        "regeringe*",
        "förslag+",
    ]:
        type_in(page, "query", query)
        pairs = search_phrases(morph, query, limit=10**6).pairs
        found = {(*pair.source, 0, *pair.target): pair for pair in pairs}
        assert page.inner_text("#pair-count").endswith(f" of {len(used & set(found))}")
        first = page.locator("#pair-list tbody:has(.example)").first
        source, target = (labels(first.locator("td").nth(n)) for n in (0, 1))
        pair = found[(*source, 0, *target)]
        figures = list(map(float, first.locator(".figure").all_inner_texts()[1:]))
        assert figures == pytest.approx([pair.extractions, *pair.scores.values()], rel=0.06)


def test_every_hit_is_listed_and_leads_to_its_sentences(page, small_run):
    type_in(page, "query", "*/SUF")
    total, hits = int(page.inner_text("#pair-count").split()[-1]), []
    while len(hits) < total:
        if hits:
            click(page, "#pair-list + .bar >> text=Next")
        hits += page.locator("#pair-list a").evaluate_all("all => all.map(link => link.href)")
    assert len(set(hits)) == total > 30
    row = page.locator("#pair-list tbody tr").first
    pair = [labels(row.locator("td").nth(n)) for n in (0, 1)]
    outputs = [sentence.outputs["morph"] for sentence in study(small_run)]
    using = [o.number for o in outputs if pair in [[p.source, p.target] for p in o.phrases]]
    click(page, row.locator("a"))
    assert texts(page, ".sentence h3") == [f"Sentence {number}" for number in using]
    expect(page.locator(".box.sought").first).to_be_in_viewport()
    page.go_back()
    expect(page.locator("#pair-list tbody").first).to_be_in_viewport()


def test_a_training_example_has_whole_words_and_dots_only_where_it_is_cut(page, morph):
    bitext = morph.model.table.evidence.bitext
    training = [list(morph.model.join(side).lines()) for side in (bitext.source, bitext.target)]
    shown = []
    for query in ("*/SUF", ".", "*/STM+"):
        type_in(page, "query", query)
        shown += texts(page, "#pair-list .context")
    for place, context in enumerate(shown):
        pattern = re.escape(context).replace(r"…\ ", ".+ ").replace(r"\ …", " .+")
        assert any(re.fullmatch(pattern, line) for line in training[place % 2]), context
    assert any("…" in context for context in shown)
    assert not any(context.endswith(". …") for context in shown)


def test_a_training_example_has_its_alignment_grid(page, morph):
    type_in(page, "query", "regeringen")
    first = page.locator("#pair-list > * tbody:has(.example)").first
    source, target = (labels(first.locator("td").nth(n)) for n in (0, 1))
    first.locator("summary").click()
    expect(first.locator(".alignment .inside")).to_have_count(len(source) * len(target))
    pairs = search_phrases(morph, "regeringen", limit=10**6).pairs
    (seen,) = (pair.example for pair in pairs if (pair.source, pair.target) == (source, target))
    linked = [
        "■" * ((seen.source_start + row, seen.target_start + column) in seen.links)
        for row in range(len(source))
        for column in range(len(target))
    ]
    assert first.locator(".alignment .inside").all_inner_texts() == linked


def test_a_tree_is_of_the_chosen_directions_segmenter_and_the_word_typed(page, small_run):
    assert texts(page, "#tree-language option") == ["sv or fi, morph", "sv, morph", "fi, morph"]
    word = max(small_run.references("sv", "fi")[0][30].split(), key=len)
    type_in(page, "tree-word", word.title())
    assert page.inner_text("#tree .node > .morph") == f"{word}STM"
    assert "".join(texts(page, "#tree b")) == word
    assert "Segmenter: fi, morph" in page.inner_text("#tree")
    type_in(page, "tree-word", word[:3])
    assert not page.locator("#tree .node").count()
    assert f"no tree of “{word[:3]}”" in page.inner_text("#tree")
    choose(page, direction="fi-sv")
    assert texts(page, "#tree-language option")[0] == "fi or sv, morph"


def test_what_cannot_match_says_why(page):
    choose(page, system="word", filter="inner")
    assert "word translates whole words" in page.inner_text("#sentence-list")
    choose(page, filter="wins")
    assert "word is also the baseline" in page.inner_text("#sentence-list")
    type_in(page, "query", "ssa/SUF")
    assert "source phrases of word are whole words" in page.inner_text("#pair-list")
    choose(page, system="morph", filter="all")
    type_in(page, "containing", "nowhere")
    assert page.inner_text("#sentence-list") == "None of these 78 sentences contains “nowhere”."
    type_in(page, "query", "neuvoston")
    click(page, "#pair-list a")
    assert page.input_value("#side") == "target"
    assert page.locator("#pair-list tbody").count()


def test_the_phrases_that_rescued_a_word_are_marked(page):
    choose(page, filter="rescued")
    for sentence in page.locator(".sentence").all():
        word, morph = (
            line.locator(".boxes:first-child") for line in sentence.locator(".output").all()
        )
        marked = "".join(morph.locator(".rescuing").all_inner_texts()).replace("+", "")
        assert all(left in marked for left in word.locator(".copied").all_inner_texts())
        assert not word.locator(".rescuing").count()


def test_the_page_follows_dark_mode(visit, address):
    def brightness(scheme):
        style = "getComputedStyle(document.body)"
        colours = visit(address, color_scheme=scheme).evaluate(
            f"[{style}.color, {style}.backgroundColor]"
        )
        return [int(re.findall(r"\d+", colour)[1]) > 128 for colour in colours]

    assert brightness("light") == [False, True]
    assert brightness("dark") == [True, False]


def test_a_narrow_window_does_not_scroll_sideways(visit, address):
    page = visit(
        f"{address}?direction=sv-fi&sentence=30&open=why:30:morph",
        viewport={"width": 390, "height": 800},
    )
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    click(page, "#sentence-30 .box")
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_hebrew_and_arabic_run_from_right_to_left(visit, raw_address):
    page = visit(f"{raw_address}?direction=ar-he")
    ends = """line => [0, line.firstChild.length - 1].map(place => {
        const range = new Range();
        range.setStart(line.firstChild, place), range.setEnd(line.firstChild, place + 1);
        return range.getBoundingClientRect().left;
    })"""
    source = page.locator("#sentence-1 .words").first
    assert source.inner_text().startswith("NATO ") and source.inner_text().endswith(".")
    first, stop = source.evaluate(ends)
    assert first > stop
    blocks = lefts(page.locator("#sentence-1 .diagram").first.locator(".block"))
    assert blocks[0] > blocks[1]
    parts = lefts(page.locator("#tree .parts").first.locator("> .node"))
    assert parts[0] > parts[1]
    choose(page, direction="sv-he")
    rows = page.locator("#sentence-1 .diagram").first.locator(".boxes").all()
    swedish, hebrew = (lefts(row.locator(".box")) for row in rows)
    assert swedish[0] < swedish[1] and hebrew[0] > hebrew[1]


def test_a_guessed_word_is_marked_and_shows_what_made_it(visit, raw_address):
    page = visit(f"{raw_address}?direction=sv-he&filter=guessed")
    click(page, ".diagram .guessed")
    assert "guessed" in page.inner_text("#panel")
    assert page.locator("#panel .origins .box").count()


def test_an_outside_system_is_in_the_tables_and_beside_the_sentences(visit, raw_address, raw_run):
    page = visit(f"{raw_address}?direction=sv-he&system=perfect")
    assert "100.00" in page.inner_text("#chrfpp tr:has-text('perfect')")
    shown = texts(page, "#sentence-2 .words")
    assert shown[2:] == [raw_run.output("word", "sv", "he")[1], shown[1]]
    choose(page, filter="untranslated")
    assert "perfect is a file of translations" in page.inner_text("#sentence-list")


def test_a_large_run_without_its_models_shows_its_first_sentences(
    visit, small_run, tmp_path, monkeypatch
):
    shutil.copytree(small_run.folder, tmp_path / "run", ignore=lambda *_: ["systems", "stages"])
    monkeypatch.setattr(inspector, "MOST_SENTENCES", 6 * 20)
    page = visit(write_report(tmp_path / "run").as_uri())
    assert page.inner_text("#sentence-count") == "1–5 of 20"
    assert "the first 20 test sentences" in page.inner_text("#sentences > p")
    assert "no scores" in page.inner_text("#pair-list")


def test_the_command_writes_the_same_bytes_again(report):
    before = report.read_bytes()
    printed = json.loads(smt_morph("report", report.parent, "--json").stdout)
    assert printed["tables"]["bleu"]["rows"][2][0] == ODD_NAME
    assert report.read_bytes() == before
