from smt_morph.report.grids import alignment_grid


def test_a_grid_marks_links_and_the_phrase_and_lines_up_wide_letters():
    lines = alignment_grid(
        ["i", "家", "huset"], ["talossa", "."], [(0, 0), (2, 0)], (range(3), range(1))
    )
    assert lines == ["i     ■ ·", "家    □ ·", "huset ■ ·", "      │ └ .", "      └ talossa"]
    assert alignment_grid([], [], []) == []
