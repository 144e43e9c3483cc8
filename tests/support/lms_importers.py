"""The import rules of Moodle and Canvas, as oracles that share no code with `coursework`.

They follow Moodle's `mod/assign/feedback/{offline,file}` and Canvas's `gradebook_importer.rb` and
`abstract_assignment.rb`. Each returns the state of the course after the import.
"""

import copy
import csv
import io
import re
from zipfile import ZipFile

MOODLE_HEADINGS = ("Identifier", "Grade", "Last modified (grade)", "Feedback comments")


def parse_csv(content):
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def import_moodle_grades(
    content, participants, maximum, headings=MOODLE_HEADINGS, word="Participant"
):
    """`participants` maps an id to a dict with `grade`, `comment` and, optionally, `is_locked`."""
    identifier, grade, modified, comments = headings
    header, *rows = parse_csv(content)
    assert {identifier, grade, modified} <= set(header)
    participants = copy.deepcopy(participants)
    for row in rows:
        assert len(row) == len(header)
        cells = dict(zip(header, row, strict=True))
        participant = participants.get(cells[identifier].removeprefix(f"{word} "))
        if participant is None or participant.get("is_locked"):
            continue
        # PHP reads the longest numeric prefix, so 7,5 is 7 in English.
        number = re.match(r"\d+(\.\d+)?", cells[grade])
        if number and float(number[0]) <= maximum:
            participant["grade"] = float(number[0])
        if comments in cells:
            participant["comment"] = cells[comments]
    return participants


def import_moodle_feedback(content, known_ids):
    """Return the files that each participant or group receives, by id."""
    received = {}
    with ZipFile(io.BytesIO(content)) as archive:
        for name in archive.namelist():
            parts = name.split("/")
            if any(part.startswith((".", "~")) for part in parts):
                continue
            for part in parts:
                fields = part.split("_", 4)
                if fields[2:4] == ["assignsubmission", "file"] and fields[1] in known_ids:
                    received.setdefault(fields[1], []).append(archive.read(name))
                    break
    return received


def import_canvas_grades(content, assignments):
    """`assignments` maps a heading to a dict with `maximum` and `grades`, by user id."""
    header, *rows = parse_csv(content)
    first_assignment = header.index("Section") + 1
    assert re.fullmatch(
        "Student,ID,(SIS User ID,SIS Login ID,(Integration ID,)?(Root Account,)?)?Section",
        ",".join(header[:first_assignment]),
    )
    assert len(header) > first_assignment
    assignments = copy.deepcopy(assignments)
    for index, heading in enumerate(header[first_assignment:], first_assignment):
        if re.match("Current|Final|Override", heading):
            continue
        assignment = assignments.setdefault(heading, {"maximum": None, "grades": {}})
        for row in rows:
            if "Points Possible" in row[0]:
                assignment["maximum"] = float(row[index])
            elif row[1]:
                cell = row[index]
                assignment["grades"][row[1]] = float(cell) if cell not in ("", "EX") else cell
    return assignments


def import_canvas_comments(content, attachment_ids):
    """Return the files that each user or anonymous id receives, given each one's attachments."""
    received = {}
    with ZipFile(io.BytesIO(content)) as archive:
        for name in archive.namelist():
            fields = [field for field in name.split("/")[-1].split("_") if field != "LATE"]
            ids = fields[1:] if fields[0] == "anon" else list(filter(str.isdigit, fields))
            if len(ids) > 1 and ids[1] in attachment_ids.get(ids[0], ()):
                received.setdefault(ids[0], []).append(archive.read(name))
    return received
