import csv
import io
from dataclasses import replace

import pytest
from markdown_it import MarkdownIt

from smt_morph.report.cells import score
from smt_morph.report.document import Row, Table, number
from smt_morph.report.formats import comma_separated, format_tables, latex, markdown
from smt_morph.report.terminal import print_table

NAMES = ["=1+1", "@SUM(A1)", "+x", "-x", "\t=2", 'a;=1,"b"', "<b>a|b</b> *c* `d` [e](f) &amp; \\"]


def table_of(*names):
    rows = [Row([name], [number(-1.5, "+.2f", "*"), number(None)]) for name in names]
    return Table("name", "A_title", ["system", "sv→fi", "mean"], rows, ["* p < 0.05"])


def test_a_spreadsheet_gets_numbers_and_no_formulas():
    text = comma_separated(table_of(*NAMES)).encode().decode("utf-8-sig")
    header, *rows = csv.reader(io.StringIO(text), quoting=csv.QUOTE_NONNUMERIC)
    assert header == ["system", "sv→fi", "mean", "notes"]
    assert [row[0] for row in rows] == ["'=1+1", "'@SUM(A1)", "'+x", "'-x", "'=2", *NAMES[5:]]
    assert all(row[1:3] == [-1.5, ""] for row in rows)


@pytest.mark.parametrize("name", NAMES)
def test_markdown_renders_names_as_they_are(name):
    tokens = MarkdownIt().enable("table").parse(markdown(table_of(name)))
    cells = [tokens[n + 1].children for n, token in enumerate(tokens) if token.type == "td_open"]
    assert [(part.type, part.content) for part in cells[0]] == [("text", name.strip())]
    assert "".join(part.content for part in cells[1]) == "−1.50*"
    assert "strong_open" in [part.type for part in cells[1]]


def test_latex_has_no_command_or_column_of_a_names_making():
    text = latex(table_of(r"[a] \input{b} 5% & $c_d^e$ #~" + "\n\n<|>"))
    assert (
        r"{[}a{]} \textbackslash{}input\{b\} 5\% \& \$c\_d\textasciicircum{}e\$ \#"
        r"\textasciitilde{} \textless{}\textbar{}\textgreater{} & "
        r"\textbf{$-$1.50}\rlap{$^{*}$} & – \\"
    ) in text
    assert r"\begin{tabular}{lrr}" in text
    assert r"{A\_title. {*} p \textless{} 0.05}" in text


def test_a_narrow_terminal_loses_nothing_and_reads_no_markup(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "20")
    print_table(table_of("[bold]:smile:[/bold]"))
    assert "[bold]:smile:[/bold]  −1.50*     –\n" in capsys.readouterr().out


def test_csv_keeps_the_spread_and_the_notes():
    rows = [Row(["a"], [score(20, 0.25)]), Row(["b"], [score(21)])]
    table = Table("name", "Title", ["system", "sv→fi"], rows, ["Made up.", "Beware."])
    assert list(csv.reader(io.StringIO(comma_separated(table)[1:]))) == [
        ["system", "sv→fi", "sv→fi sd", "notes"],
        ["a", "20", "0.25", "Made up. Beware."],
        ["b", "21", "", ""],
    ]
    assert format_tables([table, table], "csv").count("\ufeff") == 1


def test_a_papers_number_is_in_the_heading_but_latex_numbers_its_own():
    table = replace(table_of("<i>"), number=6)
    assert "Table 6. A" in markdown(table)
    assert "Table 6" not in latex(table)
    assert "Table 6. A_title" in table._repr_html_()
    assert "&lt;i&gt;" in table._repr_html_()
