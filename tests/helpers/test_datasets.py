"""The usual copies of each assignment's table load to the bundled values."""

import re

import numpy as np
import pandas as pd
import pytest
import scipy.io

from helpers.datasets import load_auto, load_curve, load_heart, load_red_blue, load_subjects
from tests.support.table_files import (
    LOADERS,
    assert_tables_equal,
    get_error_message,
    read_bundled,
    to_csv,
    write_file,
)

UCI = "age sex cp trestbps chol fbs restecg thalach exang oldpeak slope ca thal target".split()
KAGGLE = "trtbps chol fbs restecg thalachh exng oldpeak slp caa thall age sex cp output".split()

HEART = to_csv(read_bundled("heart"))
PATIENT = "63,1,1,145,233,1,2,150,0,2.3,3,0,6,0\n"
CARS = "mpg;horsepower;weight;year;origin\n"


def to_islr(heart):
    pains = {1: "typical", 2: "nontypical", 3: "nonanginal", 4: "asymptomatic"}
    words = heart[UCI].assign(
        cp=heart.cp.map(pains),
        thal=heart.thal.map({3: "normal", 6: "fixed", 7: "reversable"}),
        target=heart.target.map({0: "No", 1: "Yes"}),
    )
    names = "Age Sex ChestPain RestBP Chol Fbs RestECG MaxHR ExAng Oldpeak Slope Ca Thal AHD"
    return to_csv(words, header=names.split(), index=True, na_rep="NA")


def to_graded(heart):
    return heart[UCI].assign(target=heart.target * (1 + heart.index % 4))


def make_label_serialiser(well, ill):
    return lambda heart: to_csv(heart.assign(target=heart.target.map({0: well, 1: ill})))


HEART_COPIES = {
    "cleveland": lambda t: to_csv(to_graded(t).astype(float), header=False, na_rep="?"),
    "titled": lambda t: (
        "Cleveland, 1988\n" + to_csv(to_graded(t), header=False).replace("\n", ",\n")
    ),
    "hungarian": lambda t: to_csv(to_graded(t), header=False, na_rep="-9", sep=" "),
    "num": lambda t: to_csv(to_graded(t).rename(columns={"target": "Num"}), na_rep="-9.0"),
    "statlog": lambda t: to_csv(
        t[UCI].assign(target=t.target + 1), header=False, sep=" ", na_rep="?"
    ),
    "kaggle": lambda t: to_csv(t, header=KAGGLE).encode("utf-8-sig"),
    "condition": lambda t: to_csv(t.rename(columns={"target": "condition"})),
    "islr": to_islr,
    "yes and no": make_label_serialiser("no", "YES"),
    "true and false": make_label_serialiser(False, True),
    "plus and minus one": make_label_serialiser("-1", "+1"),
}


@pytest.mark.parametrize("copy", HEART_COPIES)
def test_copies_of_the_heart_table(copy, tmp_path):
    expected = read_bundled("heart").astype(float).astype({"target": int})
    actual = load_heart(write_file(tmp_path, HEART_COPIES[copy](read_bundled("heart"))))
    assert_tables_equal(actual, expected)
    assert actual.attrs == {}


def test_inverted_label_and_zero_cholesterol_are_not_corrected(tmp_path):
    odd = load_heart().assign(target=lambda heart: 1 - heart.target, chol=0.0)
    assert_tables_equal(load_heart(write_file(tmp_path, to_csv(odd))), odd)


@pytest.mark.parametrize("marker", ["", "?", "-9"])
def test_column_of_missing_values_is_kept(marker, tmp_path):
    heart = load_heart().assign(ca=np.nan)
    assert_tables_equal(
        load_heart(write_file(tmp_path, to_csv(heart[UCI], header=False, na_rep=marker))), heart
    )


def to_aligned(cars):
    """As Auto.data is written: numbers between runs of spaces, then a tab and a quoted name."""
    numbers = cars.drop(columns="name").astype(str).mask(cars.isna(), "?").to_numpy()
    rows = zip(numbers, cars.name, strict=True)
    return "".join("   ".join(map(str, row)) + f'\t"{name}"\n' for row, name in rows)


def to_seaborn(cars):
    origins = cars.origin.map({1: "usa", 2: "europe", 3: "japan"})
    return to_csv(cars.assign(origin=origins).rename(columns={"year": "model_year"}))


MIXED_HEADER = "mpg\tcylinders\tdisplacement\thorsepower weight\tacceleration\tyear\torigin\tname\n"


@pytest.mark.parametrize(
    "save", [to_aligned, lambda cars: MIXED_HEADER + to_aligned(cars), to_seaborn]
)
def test_copies_of_the_cars(save, tmp_path):
    cars = read_bundled("auto")
    incomplete = cars[:5].assign(horsepower=np.nan)
    actual = load_auto(write_file(tmp_path, save(pd.concat([cars[:30], incomplete, cars[30:]]))))
    assert_tables_equal(actual, cars.astype(dict.fromkeys(cars.columns[:8], float)))
    assert actual.attrs == {"dropped": 5}


@pytest.mark.parametrize("unused", ["cylinders", "displacement", "acceleration", "name"])
def test_missing_value_in_an_optional_column_drops_no_car(unused, tmp_path):
    cars = read_bundled("auto")
    cars[unused] = cars[unused].mask(cars.index == 3)
    actual = load_auto(write_file(tmp_path, to_csv(cars)))
    assert (len(actual), actual.attrs["dropped"], actual[unused].isna().sum()) == (392, 0, 1)


@pytest.mark.parametrize("labels", [("no", "yes"), ("FALSE", "TRUE"), (-1, 1)])
def test_points_with_other_labels(labels, tmp_path):
    points = read_bundled("red_blue")
    points["label"] = points.label.map(dict(enumerate(labels)))
    assert_tables_equal(load_red_blue(write_file(tmp_path, to_csv(points))), load_red_blue())


@pytest.mark.parametrize(
    "content",
    [
        "ham\thi, there\nspam\twin\nham\tbye\n",
        "Kind;Words\nham;hi, there\nspam;win\nham;bye\n",
        'v1,v2,,\nham,"hi, there",,\nspam,win,,\nham,bye,,\n',
        'id,Message,Category\n1,"hi, there",ham\n2,win,spam\n3,bye,ham\n',
        'subject,text,label\nRe,"hi, there",ham\nFw,win,spam\nRe,bye,ham\n',
        'text,subject\n"hi, there",ham\nwin,spam\nbye,ham\n',
        'text,label\n"hi, there",ham\nwin,spam\ntext,label\nbye,ham\n',
    ],
)
def test_any_table_of_texts_and_labels(content, tmp_path):
    expected = {"text": ["hi, there", "win", "bye"], "label": ["ham", "spam", "ham"]}
    assert load_subjects(write_file(tmp_path, content)).to_dict("list") == expected


@pytest.mark.parametrize("plain_rows", [0, 20_000])
def test_quotes_that_are_part_of_the_texts(plain_rows, tmp_path):
    texts = [f"note {k}" for k in range(plain_rows)] + [
        '"On my variant',
        "win",
        'ok"',
        '"No" again',
    ]
    content = "".join(f"{['ham', 'spam'][k % 2]}\t{text}\n" for k, text in enumerate(texts))
    assert load_subjects(write_file(tmp_path, content))["text"].tolist() == texts


def test_lines_inside_a_quoted_text_are_not_rows(tmp_path):
    texts = ["Dear all\ntext,label\nsee you", "Buy\nthis message, spam\nnow", "Tea?", "Win"]
    mails = pd.DataFrame({"Mail body": texts, "Mail kind": ["safe", "fraud", "safe", "fraud"]})
    assert (
        load_subjects(write_file(tmp_path, to_csv(mails))).to_numpy().tolist()
        == mails.to_numpy().tolist()
    )


def test_texts_that_start_like_notes_are_data_and_a_comment_is_not(tmp_path):
    rows = ["# 1 offer,spam", "tea,ham", "win,spam", "bye,ham", "cash,spam", "Note: moved,ham"]
    path = write_file(tmp_path, "\n".join([*rows[:2], "# added by us, March", *rows[2:]]))
    assert load_subjects(path).to_numpy().tolist() == [row.split(",") for row in rows]


def test_equal_numbers_are_one_label(tmp_path):
    content = "text,label\na,1\nb,1.0\nc,+1\nd,-1.00\ne,10\nf,1.5\n"
    labels = load_subjects(write_file(tmp_path, content))["label"].tolist()
    assert labels == ["1", "1", "1", "-1", "10", "1.5"]


def test_course_files(course_files):
    assert_tables_equal(load_heart(course_files / "processed.cleveland.data"), load_heart())
    cars = load_auto(course_files / "Auto.data")
    assert_tables_equal(cars, load_auto())
    assert (cars.attrs["dropped"], load_auto().attrs["dropped"]) == (5, 0)
    kaggle = load_heart(course_files / "heart.csv")
    course = load_heart(course_files / "dataset_heart_attack.mat")
    assert sorted(kaggle.to_numpy().tolist()) == sorted(course.to_numpy().tolist())


SERIALISERS = {
    "tabs": lambda t: to_csv(t, sep="\t"),
    "spaces": lambda t: to_csv(t, sep=" ", na_rep="NA"),
    "semicolons": lambda t: to_csv(t, sep=";"),
    "decimal commas": lambda t: to_csv(t, sep=";", decimal=","),
    "byte-order mark": lambda t: to_csv(t).encode("utf-8-sig"),
    "excel unicode text": lambda t: to_csv(t, sep="\t", decimal=",").encode("utf-16"),
    "windows line ends": lambda t: to_csv(t, lineterminator="\r\n"),
    "title": lambda t: "My data, as of May; final\n\n" + to_csv(t),
    "spreadsheet title": lambda t: (
        "Age and label" + ";" * (t.shape[1] - 1) + "\n" + to_csv(t, sep=";")
    ),
    "upper case, padded": lambda t: to_csv(t.rename(columns=lambda name: f" {name.upper()} ")),
    "reordered": lambda t: to_csv(t.iloc[:, ::-1]),
    "extra columns": lambda t: to_csv(t.assign(note="a, b"), index=True),
    "R's write.table": lambda t: to_csv(
        t, sep=" ", index=True, index_label=False, na_rep="NA", quoting=2
    ),
    "empty rows": lambda t: "\n" + to_csv(t).replace("\n", "\n\n  \n,,,\n", 3) + "\n\n",
    "question marks": lambda t: to_csv(t, na_rep=" ? "),
    "bars": lambda t: to_csv(t, sep="|"),
    "old mac line ends": lambda t: to_csv(t, lineterminator="\r"),
    "29 title lines": lambda t: "Some notes, more notes\n" * 29 + to_csv(t),
    "source beneath": lambda t: to_csv(t) + "\nSource: a survey\n",
    "two files joined": lambda t: to_csv(t[:9]) + to_csv(t[9:]),
    "trailing separators": lambda t: to_csv(t.assign(end="")).replace(",end", "", 1),
}


@pytest.mark.parametrize("variant", SERIALISERS)
@pytest.mark.parametrize("name", LOADERS)
def test_text_variants_load_like_the_bundled_file(name, variant, tmp_path):
    content = SERIALISERS[variant](read_bundled(name))
    assert_tables_equal(LOADERS[name](write_file(tmp_path, content)), LOADERS[name]())


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("heart", HEART.replace("286", "2B6", 1), "row 3, column 'chol': expected a number.*'2B6'"),
        ("heart", "Title\n\n" + HEART.replace("\n160,286", "\n\n160,1e999", 1), "row 6.* finite"),
        ("heart", HEART.replace("chol,", "fat,"), "missing: chol. Found: trestbps, fat, fbs"),
        ("heart", HEART.replace("chol,", "trtbps,"), "missing: chol"),
        ("heart", to_csv(read_bundled("heart").assign(AGE=1)), "'age' and 'AGE' both mean"),
        ("heart", HEART.replace(",0\n", ",2\n", 1), "row 2, column 'target': .* 0 or 1"),
        ("heart", HEART.replace(",0\n", ",-1\n", 1), "row 2, column 'target': .* 0 or 1"),
        ("heart", HEART.replace("286,", "", 1), "row 3 has 13 values, not 14"),
        ("heart", HEART.replace(",1.5,", ",1,5,", 1), "row 3 has 15 .* separator inside"),
        ("heart", HEART[:-9], "row 304 .* cut off"),
        ("heart", HEART.split("\n", 1)[1], "column 'age'.* the order must be UCI's"),
        ("heart", PATIENT + PATIENT.replace("63,1,", "63,2,"), "row 2, column 'sex'.*UCI's"),
        ("heart", PATIENT.replace(",0\n", ",7\n"), "a grade from 0 to 4"),
        ("heart", PATIENT.replace("233", "2E") + PATIENT, "row 1, column 'chol'.*'2E'"),
        ("heart", PATIENT[9:] + PATIENT * 3, "row 1 has 11 values, but the rows below have 14"),
        ("heart", to_csv(read_bundled("auto")), "missing: trestbps.* Found: mpg"),
        ("heart", HEART.split("\n")[0], "no rows"),
        ("auto", "6,148,72,35,0,33.6,0.6,1,x\n1,85,66,29,0,26.6,0.3,2,y\n", "must be UCI's"),
        ("auto", CARS + "18,5;130;3.504;70;1\n", "row 2, column 'weight'.* like 1234,5.*'3.504'"),
        ("auto", CARS + "18;130;3.504;70;1\n", "row 2, column 'weight'.* thousands"),
        ("auto", CARS.replace(";", ",") + '18,130,"3,504",70,1\n', "thousands.*'3,504'"),
        ("auto", CARS + "18;130;3504;70;4\n", "row 2, column 'origin': expected 1, 2 or 3"),
        ("auto", CARS + "18;130;3504;70;mars\n", "usa or europe or japan"),
        ("auto", CARS + "18;?;3504;70;1\n", "no car has all"),
        ("red_blue", "x1,x2,label,set\n1,2,0,train\n", "no row has set = 'test'"),
        ("curve", "x,y,set\n1,?,train\n", "row 2, column 'y': .* missing value"),
        ("subjects", 'text,label\n"open,ham\nmore,spam\n', "row 2 .* quotation mark$"),
        ("subjects", 'ham\t"late\nspam\twin\nham\tok"\n', "quotation marks enclose lines"),
        ("subjects", "text,label\nhello,\n", "row 2, column 'label'"),
        ("subjects", "text,label\nhello,a\nbye,NaN\n", "row 3, column 'label'"),
        ("subjects", "text,label\n,ham\n", "texts is empty"),
        ("subjects", "id,label\n1,a\n2,b\n3,a\n", "only numbers"),
        ("subjects", "text,label\n" + "".join(f"a,b{k}\n" for k in range(101)), "at most 100"),
        ("subjects", HEART, "missing: text"),
        ("subjects", "version https://git-lfs.github.com/spec/v1\nsize 5\n", "Git LFS pointer"),
    ],
    ids=lambda value: repr(value)[-25:],
)
def test_invalid_file_is_refused_with_its_cause(name, content, cause, tmp_path):
    message = get_error_message(LOADERS[name], write_file(tmp_path, content))
    assert re.match(rf"mine\.csv: .*{cause}", message), message


@pytest.mark.parametrize("name", LOADERS)
def test_columns_maps_every_heading(name, tmp_path):
    table = read_bundled(name)
    columns = {f"Feld {index}": heading for index, heading in enumerate(table)}
    path = write_file(tmp_path, "A title\n" + to_csv(table, header=[*map(str.upper, columns)]))
    assert_tables_equal(LOADERS[name](path, columns=columns), LOADERS[name]())


def test_columns_overrides_our_own_names(tmp_path):
    path = write_file(tmp_path, to_csv(read_bundled("curve"), header=["y", "x", "set"]))
    assert_tables_equal(load_curve(path, columns={"x": "y", "y": "x"}), load_curve())
    path = write_file(tmp_path, "text,title,label\nlong,short,a\n")
    assert load_subjects(path, columns={"title": "text"})["text"].tolist() == ["short"]


def test_columns_maps_a_file_with_no_header(tmp_path):
    path = write_file(tmp_path, to_csv(read_bundled("curve"), header=False))
    columns = {"column1": "x", "column2": "y", "column3": "set"}
    assert_tables_equal(load_curve(path, columns=columns), load_curve())


def test_columns_maps_matlab_variables(tmp_path):
    heart, path = load_heart(), tmp_path / "mine.mat"
    scipy.io.savemat(path, {"X": heart.iloc[:, :13].to_numpy(), "y": heart.target.to_numpy()})
    assert_tables_equal(load_heart(path, columns={"y": "t"}), heart)


def test_missing_column_message_shows_a_mapping_that_works(tmp_path):
    path = write_file(tmp_path, to_csv(read_bundled("auto").rename(columns={"year": "Years"})))
    message = get_error_message(load_auto, path)
    assert 'columns={"Years": "year"}' in message
    assert 'COLUMNS = {"Years": "year"}' in message
    assert_tables_equal(load_auto(path, columns={"Years": "year"}), load_auto())


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        (["year"], "must be a dict"),
        ({"year": "Built"}, "'Built', which is not one of mpg"),
        ({"Built": "year"}, "no column 'Built' to rename. Found: mpg"),
        ({"mpg": "year", "weight": "year"}, "missing: mpg, weight"),
    ],
)
def test_invalid_columns_argument_is_refused(columns, cause):
    assert cause in get_error_message(load_auto, columns=columns)


@pytest.mark.parametrize(
    "renames",
    [
        {"year": "Model"},
        {"year": "Model-Year", "name": "model"},
        {"name": "model"},
        {"horsepower": "HP", "mpg": "Miles_per_Gallon", "weight": "Weight_in_lbs"},
    ],
)
def test_common_headings_need_no_mapping(renames, tmp_path):
    cars = load_auto(write_file(tmp_path, to_csv(read_bundled("auto").rename(columns=renames))))
    required = ["mpg", "horsepower", "weight", "year", "origin"]
    assert_tables_equal(cars[required], load_auto()[required])


def test_labels_that_differ_in_unicode_composition_are_equal(tmp_path):
    path = write_file(tmp_path, "text,label\na,caf\u00e9\nb,cafe\u0301\nc,CAFE\u0301\n")
    assert load_subjects(path)["label"].tolist() == ["caf\u00e9"] * 3


@pytest.mark.parametrize(
    ("file_name", "name", "row_count"),
    [
        ("ISLR_Heart.csv", "heart", 303),
        ("anant_heart_clev.dat", "heart", 303),
        ("cherngs_297.csv", "heart", 297),
        ("kaggle_1025.csv", "heart", 1025),
        ("processed.va.data", "heart", 200),
        ("reprocessed.hungarian.data", "heart", 294),
        ("uci_statlog_heart.dat", "heart", 270),
        ("auto.xlsx", "auto", 392),
        ("seaborn_mpg.csv", "auto", 392),
        ("uci_auto-mpg.data", "auto", 392),
    ],
)
def test_public_files(file_name, name, row_count, course_files):
    path = course_files.parent / "public-files" / file_name
    if not path.exists():
        pytest.skip("there is no public-files directory beside COURSE_FILES")
    table = LOADERS[name](path)
    assert table.shape == (row_count, LOADERS[name]().shape[1])
