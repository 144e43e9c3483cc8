"""Comments, notes, units, rules, markers and totals are never read as a header or as data."""

import re

import pytest

from coursework.tables.reader import read_table
from tests.support.table_files import get_error_message, write_file

ROWS = [[1, 2.5, 3], [4, 5.5, 6], [17, 8.5, 2], [9, 1.5, 4]]
CSV = "1,2.5,3\n4,5.5,6\n17,8.5,2\n9,1.5,4\n"
SPACED = CSV.replace(",", " ")
MARKDOWN = "".join(f"| {line.replace(',', ' | ')} |\n" for line in CSV.splitlines())
NUMBERED = "column1,column2,column3"


@pytest.mark.parametrize(
    ("content", "headings"),
    [
        ("These were,,\nkept,,here\nin March.,,\na,b,c\n" + CSV, "a,b,c"),
        ("Year:,2021,\na,b,c\n" + CSV, "a,b,c"),
        ("# Cite us now\n# when you can.\n#\n" + SPACED, NUMBERED),
        ("# Please cite us\n" + SPACED, NUMBERED),
        ("#Cite us now\n#in any published work.\n" + SPACED, NUMBERED),
        ("% Readings\n% from the garden shed\n%\n" + SPACED, NUMBERED),
        ("# Readings\n#\n# a b c\n" + SPACED, "a,b,c"),
        ("# Garden shed\n# t_s rain x2\n" + SPACED, "t_s,rain,x2"),
        ("# Garden shed\n# day of year,rain,sun\n" + CSV, "day of year,rain,sun"),
        ("# written by me\n" + SPACED, NUMBERED),
        ("# Readings\n# day    rain   sun\n" + SPACED, "day,rain,sun"),
        ("# a b c\n# -----\n#\n\n" + SPACED, "a,b,c"),
        ("# T = 300\n" + SPACED, NUMBERED),
        ("# Column 3: sun\n" + SPACED, NUMBERED),
        ("a,b,c\n" + CSV + "Source: a survey, part 2, 2021\n", "a,b,c"),
        ("% a b c\n" + SPACED, "a,b,c"),
        ("/* Daily readings,\nnot checked\nby us */\n<2001 Q1 x>\na b c\n" + SPACED, "a,b,c"),
        ('# he said, "hi\na,b,c\n' + CSV, "a,b,c"),
        ("# a note\n" * 900 + "a,b,c\n" + CSV, "a,b,c"),
        ("a,b,c\n# 7,7,7\n% a note\n" + CSV + "#end\n", "a,b,c"),
        ("#,b,c\n" + CSV, "#,b,c"),
        ("% change,b,c\n" + CSV, "% change,b,c"),
        ("# of rooms,b,c\n" + CSV, "# of rooms,b,c"),
        ("Year,Rain in May, Rain in June\n" + CSV, "Year,Rain in May,Rain in June"),
        ("Day of year, rain in mm, sun\n" + CSV, "Day of year,rain in mm,sun"),
        ("dose,10,20\n" + CSV, "dose,10,20"),
        ("| a | b | c |\n|---|:-:|--:|\n" + MARKDOWN, "a,b,c"),
        ("| a | b | c |\n| - | - | - |\n" + MARKDOWN, "a,b,c"),
        ("+---+---+---+\n| a | b | c |\n+===+===+===+\n" + MARKDOWN + "+---+---+---+", "a,b,c"),
        ("a b c\n--- --- ---\n" + SPACED, "a,b,c"),
        ("```csv\na,b,c\n" + CSV + "```\n", "a,b,c"),
        ("a,,c\n" + CSV, "a,column2,c"),
        (",b,c\n" + CSV, "column1,b,c"),
        ("a,b,\n" + CSV, "a,b,column3"),
    ],
    ids=lambda value: repr(value[:25]),
)
def test_header_and_data_are_found(content, headings, tmp_path):
    table = read_table(write_file(tmp_path, content))
    assert list(table) == headings.split(",")
    assert table.to_numpy().tolist() == ROWS


@pytest.mark.parametrize(
    ("content", "row_number", "options"),
    [
        ("a,b,c\n,cm,g\n" + CSV, 2, {"skip_rows": [2]}),
        ("a,b,c\nINT,DOUBLE,INT\n" + CSV, 2, {"skip_rows": [2]}),
        ("a, b, c\n[m],[s],[kg]\n" + CSV, 2, {"skip_rows": [2]}),
        ("a b c\nm s\n" + SPACED, 2, {"skip_rows": [2]}),
        ("kept,in,shed\na,b,c\n" + CSV, 2, {"header_row": 2}),
        ("a,7,c\n" + CSV.replace("\n", "\n\n") + "Total,18,15", 10, {"skip_rows": [10]}),
        ("1,b,2\n" + CSV, 1, {"header_row": 1}),
        ("# Garden shed readings\n" + SPACED, 1, {"skip_rows": [1]}),
        ("# Do cite them\n# if it may be\n# when it helps\n" + SPACED, 3, {"skip_rows": [3]}),
        ("# day,rain,sun\n# d,mm,h\n" + CSV, 1, {"header_row": 1}),
        ("# day rain sun\n# d m3 h\n" + SPACED, 1, {"header_row": 1}),
        ("# last updated yesterday\n" + SPACED, 1, {"skip_rows": [1]}),
        ("# Quelle Statistisches Bundesamt\n" + SPACED, 1, {"skip_rows": [1]}),
        ("# day rain sun\n" + SPACED, 1, {"header_row": 1}),
        ("# Ann Lee, Bob Ray, Cy\n" + CSV, 1, {"skip_rows": [1]}),
        ("day,rain\n" + CSV, 1, {"skip_rows": [1]}),
        ("# units: m,s,kg\n" + CSV, 1, {"skip_rows": [1]}),
        ("a,b,c\n" + CSV + "31,18,15\n", 6, {"skip_rows": [6]}),
    ],
    ids=lambda value: repr(value)[:25],
)
def test_error_names_the_row_and_the_argument_that_resolves_it(
    content, row_number, options, tmp_path
):
    path = write_file(tmp_path, content)
    message = get_error_message(read_table, path)
    ((parameter, value),) = options.items()
    assert re.match(rf"mine\.csv: row {row_number}\b", message)
    assert f"{parameter}={value}" in message
    assert read_table(path, **options).to_numpy().tolist() == ROWS


def test_long_description_is_skipped_as_the_message_advises(tmp_path):
    description = "Garden shed readings\n" + "as they were written down\n" * 40
    path = write_file(tmp_path, description + SPACED * 30)
    assert "skip_rows=range(1, 42)" in get_error_message(read_table, path)
    assert read_table(path, skip_rows=range(1, 42)).to_numpy().tolist() == ROWS * 30


def test_rows_above_header_row_do_not_decide_the_separator(tmp_path):
    path = write_file(tmp_path, "1;2\n" * 600 + "a,b,c\n" + CSV)
    assert read_table(path, header_row=601).to_numpy().tolist() == ROWS


def test_comment_above_a_single_column_is_not_its_header(tmp_path):
    path = write_file(tmp_path, "# def main():\n#     return speeds\n1.5\n2.25\n")
    assert read_table(path).to_dict("list") == {"column1": [1.5, 2.25]}


def test_text_header_whose_cell_recurs_is_not_read_as_data(tmp_path):
    codes = ["AO", "BJ", "BW", "ID", "IN", "JP"]
    rows = "".join(f"{code},{['Africa', 'Asia'][k // 3]}\n" for k, code in enumerate(codes))
    path = write_file(tmp_path, "ID,Region\n" + rows)
    assert "header_row=1" in get_error_message(read_table, path)
    assert read_table(path, header_row=1)["ID"].tolist() == codes


@pytest.mark.parametrize("marker", ["***", "-", ".", "n.d.", "<0.5", "absent"])
@pytest.mark.parametrize(("number_count", "marker_count"), [(4, 1), (60, 40), (20_000, 1)])
def test_numeric_column_with_markers_is_not_text(marker, number_count, marker_count, tmp_path):
    values = [f"{index}.25" for index in range(number_count)] + [marker] * marker_count
    path = write_file(tmp_path, "kind,size\n" + "".join(f"x,{value}\n" for value in values))
    message = get_error_message(read_table, path)
    assert f"row {number_count + 2}, column 'size'" in message
    assert f"missing={marker!r}" in message
    sizes = read_table(path, missing=marker)["size"]
    assert (sizes.dtype, sizes.count(), len(sizes)) == (float, number_count, len(values))
    assert read_table(path, text="size")["size"].tolist() == values


def test_numeric_column_with_many_grouped_numbers_is_not_text(tmp_path):
    rows = "".join(f"{k};{k} 200\n" for k in range(1, 9))
    path = write_file(tmp_path, "n;people\n0;875\n" + rows)
    assert "row 3, column 'people': expected a number" in get_error_message(read_table, path)


def test_marker_in_a_single_column_is_not_a_note(tmp_path):
    path = write_file(tmp_path, "x\n1\n2\n***\n4\n")
    assert "row 4, column 'x'" in get_error_message(read_table, path)


def test_categories_that_include_numbers_are_text(tmp_path):
    doors = ["2", "3", "4", "5more"] * 10
    path = write_file(tmp_path, "n,doors\n" + "".join(f"0.5,{value}\n" for value in doors))
    assert read_table(path)["doors"].tolist() == doors


@pytest.mark.parametrize(
    "row",
    [
        "**Total**,1,1",
        "Total,1,1",
        "SUBTOTAL:,18,450",
        "Итого,18,450",
        "North total,18.1,451",
        "Average,9,225",
    ],
)
@pytest.mark.parametrize("columns", [None, ["area"]])
def test_subtotal_is_refused_unless_allowed(row, columns, tmp_path):
    path = write_file(tmp_path, f"room,area,price\nden,12,300\nhall,6,150\n{row}\nattic,20,210\n")
    assert "row 4 seems to be a total" in get_error_message(read_table, path, columns)
    assert read_table(path, columns, skip_rows=4)["area"].tolist() == [12, 6, 20]
    assert len(read_table(path, columns, allow_totals=True)) == 4


@pytest.mark.parametrize("row", ["Ground floor,,18,450", ",,18,450", "Ensemble,,18,450"])
def test_subtotal_with_an_unknown_label_is_refused(row, tmp_path):
    content = f"room,year,area,price\nden,1990,12,300\nhall,1995,6,150\n{row}\nattic,2001,20,210\n"
    assert "row 4 seems to be a total" in get_error_message(
        read_table, write_file(tmp_path, content)
    )


@pytest.mark.parametrize(
    "content",
    [
        "a,b\n1,3\n3,2\n4,5\n2,2\n",
        "film,gross\nAlien,105\nHeat,187\nTotal Recall,261\nUp,735\n",
        "rating,n\ngood,1\npoor,3\naverage,2\naverage,5\n",
        "a,b\n1,10\n2,20\n3,30\n4,40\n",
    ],
)
def test_data_that_resembles_a_total_is_read(content, tmp_path):
    assert len(read_table(write_file(tmp_path, content))) == 4


@pytest.mark.parametrize(
    ("first_column", "is_kept"),
    [
        ("0 1 2", False),
        ("1 2 4", False),
        ("Al Bo Cy", False),
        ("2001 2002 2003", True),
        ("2001-01-01 2001-02-01 2001-03-01", True),
        ("0.5 1.5 2.5", True),
        ("1 1 2", True),
        ("a b a", True),
    ],
)
def test_unnamed_first_column_is_dropped_only_if_it_is_a_row_index(first_column, is_kept, tmp_path):
    content = ",b,c\n" + "".join(f"{value},7,8\n" for value in first_column.split())
    assert ("column1" in read_table(write_file(tmp_path, content))) == is_kept


def test_row_index_of_a_markdown_table_is_dropped(tmp_path):
    content = "|    | a | b |\n|---:|--:|--:|\n|  0 | 7 | 8 |\n|  1 | 5 | 9 |\n"
    assert read_table(write_file(tmp_path, content)).to_dict("list") == {"a": [7, 5], "b": [8, 9]}


def test_numeric_headings_are_not_read_as_data(tmp_path):
    path = write_file(tmp_path, "sample,400,450,500\nA,0.11,0.25,0.31\nB,0.2,0.1,0.4\n")
    assert "header_row=1" in get_error_message(read_table, path)
    assert read_table(path, header_row=1)["450"].tolist() == [0.25, 0.1]


def test_commented_out_row_is_skipped_but_a_label_is_not(tmp_path):
    content = "item,n\nflats,4\n# sheds,7\n# of rooms,9\n% change,2\nlofts,5\n"
    assert read_table(write_file(tmp_path, content))["n"].tolist() == [4, 9, 2, 5]


def test_padded_footer_is_refused(tmp_path):
    path = write_file(tmp_path, "town;n\nEly;4\nRye;7\nQuelle: Amt;\n")
    assert "row 4 seems to be a footer" in get_error_message(read_table, path)


def test_given_marker_is_missing_in_a_text_column_too(tmp_path):
    path = write_file(tmp_path, "job,age\nclerk,30\n?,41\nNA,?\n")
    assert read_table(path, missing="?").fillna(0).to_numpy().tolist() == [
        ["clerk", 30],
        [0, 41],
        ["NA", 0],
    ]


def test_word_above_prices_is_a_header(tmp_path):
    path = write_file(tmp_path, "item,price\ntea,$1.50\njam,$2\nbun,$0.80\n")
    assert list(read_table(path)) == ["item", "price"]


def test_control_characters_in_a_text_do_not_split_it(tmp_path):
    path = write_file(tmp_path, "n,text\n1,a\x1fb\n2,c\x1ed\n")
    assert read_table(path, encoding="ascii")["text"].tolist() == ["a b", "c\x1ed"]


@pytest.mark.parametrize(
    "options", [{"header_row": 0}, {"header_row": 99}, {"skip_rows": "2"}, {"columns": {"a": "b"}}]
)
def test_invalid_argument_is_named(options, tmp_path):
    path = write_file(tmp_path, "a,b,c\n" + CSV)
    assert next(iter(options)) in get_error_message(read_table, path, **options)
