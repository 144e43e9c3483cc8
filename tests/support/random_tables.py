"""Random tables, written by the standard library in random dialects."""

import csv
import io
import random
from dataclasses import dataclass

import numpy as np
import pandas as pd

HEADINGS = ["area", "Price", "unit cost", "x1", "Größe", "rate (%)", "a;b", "in|out", "day", "id"]
WORDS = "the Quick fox naïve said OK call 12 now 3,5 a;b it's £5 x|y end.".split()
TITLES = ["Flat prices", "Flat prices, spring", "Survey; final draft", "Exported on 2 May, 2021"]
FOOTERS = ["Source: city survey", "Note: prices are rounded, roughly", "* provisional"]


def generate_sentence(rng, extras=()):
    return " ".join(rng.choices(WORDS + list(extras), k=rng.randint(2, 6))) + " x"


NUMBER_GENERATORS = {
    "counts": lambda rng: rng.randint(0, 5000),
    "flags": lambda rng: rng.randint(0, 1),
    "measures": lambda rng: round(rng.gauss(0, 50), rng.choice([1, 2])),
    "tiny and huge": lambda rng: rng.random() * 10 ** rng.randint(-12, 18),
}
TEXT_GENERATORS = {
    "classes": lambda rng: rng.choice(["setosa", "virginica", "versicolor"]),
    "dates": lambda rng: f"{rng.randint(1, 28):02}.{rng.randint(1, 12):02}.2021",
    "codes": lambda rng: f"{rng.choice(['A/5 ', 'PC', 'w-'])}{rng.randint(1, 9999)}",
    "sentences": generate_sentence,
    "quotations": lambda rng: generate_sentence(rng, ['"so"', '5"']),
    "paragraphs": lambda rng: generate_sentence(rng, ["one\ntwo", "three,\n\nfour", "five\tsix"]),
}


@dataclass
class RandomFile:
    table: pd.DataFrame
    text: str
    has_header: bool
    is_ordinary: bool  # it has a header, a column of numbers and at least five rows


def generate_file(seed):
    rng = random.Random(seed)
    kinds = rng.choices(
        [*NUMBER_GENERATORS, *TEXT_GENERATORS], k=rng.choice([1, 2, 2, 3, 3, 4, 6, 9])
    )
    row_count = rng.choice([2, 3, 5, 12, 40, 150])
    columns = [
        [(NUMBER_GENERATORS | TEXT_GENERATORS)[kind](rng) for _ in range(row_count)]
        for kind in kinds
    ]
    for kind, column in zip(kinds[1:], columns[1:], strict=True):
        if kind in NUMBER_GENERATORS and rng.random() < 0.3:
            column[rng.randrange(row_count)] = np.nan
    has_header = rng.random() < 0.7
    names = [f"column{index + 1}" for index in range(len(kinds))]
    names = rng.sample(HEADINGS, len(kinds)) if has_header else names
    table = pd.DataFrame(dict(zip(names, columns, strict=True)))
    table = table.astype(dict.fromkeys(table.select_dtypes("number"), float))

    # Some files are also, to the letter, those of another table, and no reader can tell which is
    # meant: one column with a separator in every cell, or a title of as many words as there are
    # columns between spaces. Those are not written.
    separator = rng.choice(",,,;;\t\t| ") if len(kinds) > 1 else ","
    decimal = rng.choice(".,") if separator in ";\t" else "."
    missing_marker = rng.choice(["NA", "?"] if separator == " " else ["", "NA", "?"])
    line_end = rng.choice(["\n", "\r\n"])
    file = io.StringIO()

    def format_cell(cell):
        if isinstance(cell, str):
            return cell
        return missing_marker if np.isnan(cell) else str(cell).replace(".", decimal)

    def write_remark(choices):
        words = rng.choice(choices)
        if separator != " " and rng.random() < 0.4:  # as a spreadsheet saves it
            writer.writerow([words] + [""] * (len(kinds) - 1))
        else:
            file.write(words + line_end)

    is_single_text_column = len(kinds) == 1 and kinds[0] in TEXT_GENERATORS
    quoting = csv.QUOTE_ALL if is_single_text_column or rng.random() < 0.25 else csv.QUOTE_MINIMAL
    writer = csv.writer(file, delimiter=separator, quoting=quoting, lineterminator=line_end)
    may_have_remarks = (
        len(kinds) > 1
    )  # in a single column, a title or a footer is just another cell
    if may_have_remarks and rng.random() < 0.3:
        is_ambiguous = separator == " " and not has_header
        write_remark(
            [title for title in TITLES if not (is_ambiguous and len(title.split()) == len(kinds))]
        )
        file.write(line_end * rng.randint(0, 1))
    if has_header:
        writer.writerow(names)
    for row in zip(*columns, strict=True):
        writer.writerow(map(format_cell, row))
        if rng.random() < 0.02:
            file.write(line_end)
    if may_have_remarks and rng.random() < 0.2:
        file.write(line_end * rng.randint(0, 1))
        write_remark(FOOTERS)
    is_ordinary = has_header and row_count >= 5 and bool(NUMBER_GENERATORS.keys() & set(kinds))
    return RandomFile(table, file.getvalue(), has_header, is_ordinary)
