"""Readers of sentence pairs. The sample sentences are model-written."""

import csv
import gzip
import io
import random

import pytest
from helpers import SHARED, needs_shared

from smt_morph.corpus.lines import FileError, read_lines
from smt_morph.corpus.pairs import read_dictionary, read_glossary, read_pairs
from smt_morph.support.errors import InputError

PAIRS = [
    ("Hola, ¿cómo estás?", "Hei, mitä kuuluu?"),
    ('Dijo "ven"; y vine.', 'Hän sanoi "tule"; ja tulin.'),
    ("La casa es pequeña.", "Talo on pieni."),
    ("No", "Ei"),
]


def saved(rows, delimiter=",", **options):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, **options).writerows(rows)
    return text.getvalue()


def plain(rows, delimiter="\t"):
    return "".join(delimiter.join(row) + "\n" for row in rows)


def read(tmp_path, name, text, *arguments, reader=read_pairs):
    (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return reader(tmp_path / name, *arguments)


def rows_of(pairs):
    return list(zip(pairs.source, pairs.target))


TABLES = {
    "plain.tsv": plain(PAIRS),
    "bars.txt": plain(PAIRS, " ||| "),
    "packed.tsv.gz": gzip.compress(plain(PAIRS).encode()),
    "excel.txt": saved(PAIRS, "\t"),
    "all-quoted.tsv": saved(PAIRS, "\t", quoting=csv.QUOTE_ALL),
    "commas.csv": "\ufeff" + saved(PAIRS),
    "SEMICOLONS.CSV": saved(PAIRS, ";"),
    "misnamed.tsv": saved(PAIRS, ";"),
    "tabs.csv": plain(PAIRS),
    "declared.csv": "sep=;\n" + saved(PAIRS, ";"),
    "macintosh.csv": saved(PAIRS, lineterminator="\r")[:-1],
    "roles.csv": saved([("Source text", "Target text"), *PAIRS]),
    "names.csv": saved([("Español", "Shipibo-Konibo"), *PAIRS], ";"),
    "codes.tsv": plain([("es", "fi"), *PAIRS[:2], ("es", "fi"), *PAIRS[2:]]),
    "backwards.csv": saved([("target", "source"), *(pair[::-1] for pair in PAIRS)]),
    "title.csv": saved([("My sentences", ""), ("", ""), ("Spanish", "Finnish"), *PAIRS]),
    "empty-cells.csv": saved([("", *pair, "", "") for pair in [*PAIRS[:2], ("", ""), *PAIRS[2:]]]),
    "broken.csv": saved([(a.replace(" es ", "\r\nes "), b) for a, b in PAIRS]),
    "broken.tsv": saved([(a, b.replace(" on ", "\n\non ")) for a, b in PAIRS], "\t"),
    "numbered.tsv": plain((str(n), *pair) for n, pair in enumerate(PAIRS)),
    "notes.csv": saved([("id", "es", "fi", "notes"), *(("7", *p, "check") for p in PAIRS)]),
    "pandas.csv": saved([("", "text_es", "text_fi"), *((n, *p) for n, p in enumerate(PAIRS))]),
}


@pytest.mark.parametrize("name", TABLES)
def test_a_table_as_it_is_saved_gives_its_pairs(tmp_path, name):
    assert rows_of(read(tmp_path, name, TABLES[name])) == PAIRS


@pytest.mark.parametrize("delimiter", ",;\t")
def test_whatever_a_spreadsheet_writes_is_read_back(tmp_path, delimiter):
    draw = random.Random(1)
    words = ['"', '"ja"', "ä,", "b;", "c", "d\ne", "'", "x\ty"]
    for _ in range(100):
        rows = [
            [" ".join(draw.choices(words, k=draw.randint(1, 4))) + ' "' for _ in "ab"]
            for _ in range(6)
        ]
        pairs = read(tmp_path, "t.csv", saved([("source", "target"), *rows], delimiter))
        assert rows_of(pairs) == [tuple(" ".join(cell.split()) for cell in row) for row in rows]


@pytest.mark.parametrize(
    "rows",
    [
        [('"Ven", dijo.', '"Tule", hän sanoi.'), ("Sí.", "Kyllä.")],
        [('"Ven."', '"Tule."'), ("Sí.", "Kyllä.")],
        [("Ven.", '"Tule.'), ("Sí.", 'Kyllä."')],
        [("sol", "bari"), ("pan", "pan")],
        [("Spanish", "español"), ("word", "palabra")],
        [("es", "on"), ("casa", "talo")][::-1],
    ],
)
def test_quotes_and_first_rows_that_are_only_text_stay(tmp_path, rows):
    assert rows_of(read(tmp_path, "t.tsv", plain(rows))) == rows


@needs_shared
def test_the_shared_tasks_tables_are_read_as_plain_text():
    for path in sorted(SHARED.glob("data/americasnlp/es-[hn]*/*.tsv.gz")):
        rows = [tuple(cell.strip() for cell in line.split("\t")) for line in read_lines(path)]
        pairs = read_pairs(path, ("es", path.parent.name[3:]))
        assert list(zip(pairs.origins, pairs.source, pairs.target)) == rows


def test_origins_come_from_a_column_or_the_files_name(tmp_path):
    rows = [(origin, *pair) for origin in ("law ", "news") for pair in PAIRS]
    pairs = read(tmp_path, "extra.tsv", plain(rows))
    assert {k: p.lines for k, p in pairs.by_origin().items()} == {
        "law": [1, 2, 3, 4],
        "news": [5, 6, 7, 8],
    }
    headed = saved([("es", "fi", "Source"), *((*row[1:], row[0]) for row in rows)])
    assert read(tmp_path, "h.csv", headed).origins == pairs.origins
    assert set(read(tmp_path, "bible.es-fi.tsv.gz", TABLES["packed.tsv.gz"]).origins) == {
        "bible.es-fi"
    }


def test_languages_choose_columns_and_come_from_the_file(tmp_path):
    table = saved([("Spanish", "Aymara", "Wixárika"), ("uno", "maya", "xewi")])
    assert rows_of(read(tmp_path, "t.csv", table, ("aym", "es"))) == [("maya", "uno")]
    assert read(tmp_path, "t.csv", table, ("Spanish", "Wixarika")).languages == ("es", "wixarika")
    assert read(tmp_path, "t.csv", TABLES["title.csv"]).languages == ("es", "fi")
    assert read(tmp_path, "t.es-fi.tsv", plain(PAIRS)).languages == ("es", "fi")
    unknown_name = read(tmp_path, "t.csv", TABLES["names.csv"], ("shp", "es"))
    assert rows_of(unknown_name.reversed()) == PAIRS
    with pytest.raises(InputError, match="no column for en, only Spanish, Finnish"):
        read(tmp_path, "t.csv", TABLES["title.csv"], ("en", "fi"))


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("t.tsv", plain([*PAIRS, ("alone",), *PAIRS]), "line 5: has 1 cell, not 2"),
        ("t.csv", 'a,"b\nc"\nd,e\nf, g,h\ni,j\n', "line 4: has 3 cells, not 2; put quotes"),
        ("t.csv", 'a,b\nc,"d\ne,f\n', "line 2: a cell opens with a quote"),
        ("t.csv", "a,b;c\nd;e,f\n", "semicolons or by commas"),
        ("t.txt", "One line, of text.\nAnd, another.\n", "line 1: has one column"),
        ("t.tsv", plain((f"a {n}", f"b {n}", "law") for n in range(9)), "put a header first"),
        ("t.csv", "es,fi,sv\nuno,yksi,ett\n", r"line 1: .*\(es, fi, sv\).*--languages"),
        ("t.csv", "source,target\n", "no sentence pair"),
        ("t.csv", ",,\n", "no text"),
        ("t.xlsx", "PK", "save its sheet as 'CSV UTF-8'"),
        ("t.tmx", "<tmx>\n<body>\n<tu>", "line 3: not well-formed"),
        ("t.tmx", "<html/>", "no translation units"),
    ],
)
def test_a_bad_table_is_refused_with_its_line_and_cause(tmp_path, name, text, cause):
    with pytest.raises(FileError, match=f"{name}.*{cause}"):
        read(tmp_path, name, text)


MEMORY = """<?xml version="1.0" encoding="%s"?>
<!DOCTYPE tmx SYSTEM "tmx14.dtd">
<tmx version="1.4"><header srclang="es-ES"/><body>
<tu><tuv xml:lang="fi"><note>x</note><seg>Iso <bpt i="1">&lt;b></bpt>talo<ept i="1">&lt;/b></ept>
  &amp; <hi>pää</hi></seg></tuv><tuv xml:lang="es-ES"><seg>Casa grande</seg></tuv></tu>
<tu><tuv xml:lang="es-ES"><seg>Sin traducción</seg></tuv>%s</tu>
<tu><tuv lang="ES-MX"><seg>Sí</seg></tuv><tuv lang="FI"><seg>Kyllä</seg></tuv></tu>
</body></tmx>"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "iso-8859-1"])
def test_a_translation_memory_gives_its_text_without_native_codes(tmp_path, encoding):
    pairs = read(tmp_path, "m.tmx.gz", gzip.compress((MEMORY % (encoding, "")).encode(encoding)))
    assert rows_of(pairs) == [("Casa grande", "Iso talo & pää"), ("Sí", "Kyllä")]
    assert (pairs.languages, pairs.lines) == (("es", "fi"), [4, 7])


def test_a_memory_of_three_languages_needs_two_named(tmp_path):
    memory = MEMORY % ("utf-8", '<tuv xml:lang="sv"><seg>Utan</seg></tuv>')
    assert rows_of(read(tmp_path, "m.tmx", memory, ("swe", "es"))) == [("Utan", "Sin traducción")]
    for languages, cause in ((("", ""), "name two with --languages"), (("es", "da"), "no text in")):
        with pytest.raises(InputError, match=cause):
            read(tmp_path, "m.tmx", memory, languages)


def test_two_files_and_lists_give_the_same_pairs(tmp_path):
    source, target = map(list, zip(*PAIRS))
    (tmp_path / "a").write_text("\n".join(source), "utf-8")
    for given in (PAIRS, iter(PAIRS), dict(PAIRS), (source, target), (str(tmp_path / "a"), target)):
        assert rows_of(read_pairs(given)) == PAIRS
    (tmp_path / "t.csv").write_text(saved(PAIRS), "utf-8")
    assert rows_of(read_pairs((tmp_path / "t.csv",) * 2)) == PAIRS
    assert rows_of(read_pairs(PAIRS[:2])) == PAIRS[:2]
    with pytest.raises(InputError, match="the source has 4 lines but the target has 3"):
        read_pairs((source, target[1:]))
    with pytest.raises(InputError, match=r"line 2: should be \(source, target\)"):
        read_pairs([("a", "b"), ("c", None), ("d", "e")])


def test_a_dictionary_gives_a_row_for_each_translation(tmp_path):
    text = "casa\ttalo; koti\nver, mirar\tnähdä\nHola, ¿qué tal?\tHei, mitä kuuluu?\n"
    assert rows_of(read(tmp_path, "d.tsv", text, reader=read_dictionary)) == [
        ("casa", "talo"),
        ("casa", "koti"),
        ("ver", "nähdä"),
        ("mirar", "nähdä"),
        ("Hola, ¿qué tal?", "Hei, mitä kuuluu?"),
    ]
    spaced = read(tmp_path, "d.txt", "casa talo\ncasa koti\n", reader=read_dictionary)
    assert rows_of(spaced) == [("casa", "talo"), ("casa", "koti")]


def test_a_glossary_keeps_its_cells_and_refuses_an_empty_one(tmp_path):
    text = "term\ttranslation\nS.A.\tOy; Ab\n"
    assert rows_of(read(tmp_path, "g.tsv", text, reader=read_glossary)) == [("S.A.", "Oy; Ab")]
    with pytest.raises(InputError, match="line 3: 'sol' has no translation"):
        read(tmp_path, "g.tsv", text + "sol\t\n", reader=read_glossary)
    with pytest.raises(InputError, match="has 3 columns"):
        read(tmp_path, "g.tsv", "sol\taurinko\tnoun\n", reader=read_glossary)
