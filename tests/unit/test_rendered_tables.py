import pandas as pd

from twotails.report.text_tables import to_latex, to_markdown

TABLE = pd.DataFrame(
    {"true_label": ["$5_a", "[x] <b>|", "1.50", "_a_\nb"], "count": 2, "share": 1 / 3, "none": None}
)


def cells(text, separator):
    return [[cell.strip() for cell in line.split(separator)] for line in text.splitlines()]


def test_markdown_keeps_labels_as_text():
    rows = cells(to_markdown(TABLE), " | ")[2:]
    assert [row[0] for row in rows] == [r"| \$5_a", r"| \[x\] \<b\>\|", "| 1.50", r"| \_a\_ b"]
    assert rows[0][1:] == ["2", "0.333 |"]


def test_latex_keeps_labels_as_text():
    firsts = [row[0] for row in cells(to_latex(TABLE), " & ") if len(row) == 3]
    brackets = r"{}[x] \ensuremath{<}b\ensuremath{>}|"
    assert firsts == [r"true\_label", r"\$5\_a", brackets, "1.50", r"\_a\_ b"]


def test_latex_wraps_sentences_and_nothing_else():
    latex = to_latex(TABLE.assign(text="so many words " * 3))
    assert latex.splitlines()[0] == r"\begin{tabular}{lrrp{11em}}"
