"""Finding a submission's rows in the teacher's Moodle worksheet or Canvas gradebook."""

import unicodedata
from collections import defaultdict

from coursework.grading.download.canvas import ANONYMOUS
from coursework.grading.download.tree import Owner, Platform, are_names_compatible
from coursework.grading.lms.sheet import LmsSheet, SheetStudent


class SheetIndex:
    """The rows of a sheet by id, name and group."""

    def __init__(self, sheet: LmsSheet) -> None:
        self.platform = sheet.platform
        self.rows_by_id = {row.platform_id: row for row in sheet.students}
        self.rows_by_name: dict[str, list[SheetStudent]] = defaultdict(list)
        self.rows_by_group: dict[str, list[SheetStudent]] = defaultdict(list)
        for row in sheet.students:
            for name in {key for cell in row.names for key in _get_name_keys(cell)}:
                self.rows_by_name[name].append(row)
            for group in set(map(_clean_moodle_name, row.groups)):
                self.rows_by_group[group].append(row)

    def match_rows(self, owner: Owner) -> tuple[list[SheetStudent], str]:
        """Return the student's row or those of a Moodle group's members, or else why none fits."""
        if owner.platform is None:  # For example, a late notebook that came by e-mail.
            if len(rows := self.rows_by_name[_keep_alphanumeric(owner.student)]) == 1:
                return rows, ""
            return [], "no single row has this name, e-mail address or student number"
        if owner.platform is not self.platform:
            return (
                [],
                f"the file is from {owner.platform.value}, the sheet from {self.platform.value}",
            )
        name, is_moodle = owner.platform_name, self.platform is Platform.MOODLE
        if members := self.rows_by_group[_clean_moodle_name(name)]:
            return members, ""
        if name == ANONYMOUS and not is_moodle:
            return [], "the gradebook has no anonymous ids"
        if not owner.platform_id:
            return [], "no row has this group"
        if not (row := self.rows_by_id.get(owner.platform_id)):
            return [], f"no row has the id {owner.platform_id}"
        if is_moodle and not _confirms_name(row, name):
            return [], f"that id is {row.label}. Is the worksheet from another assignment?"
        return [row], ""


def is_same_name(cell: str, name: str) -> bool:
    """Ignore case and punctuation, and take `Last, First` in `cell` for `First Last`."""
    return _keep_alphanumeric(name) in _get_name_keys(cell)


def _get_name_keys(cell: str) -> set[str]:
    last_name, _, first_name = cell.partition(", ")
    return {_keep_alphanumeric(cell), _keep_alphanumeric(first_name + last_name)} - {""}


def _clean_moodle_name(name: str) -> str:
    """Drop only what Moodle drops from a file name, so that groups 1.11 and 11.1 stay apart."""
    name = unicodedata.normalize("NFC", name).replace("_", " ")
    return "".join(character for character in name if character not in "&<>\"`|':\\/").strip()


def _confirms_name(row: SheetStudent, name: str) -> bool:
    """A group's id, or an id from another assignment, can equal an unrelated participant's."""
    if not row.names:
        return not row.groups
    # The first two cells are the identifier, whose word blind marking uses, and the full name.
    return any(is_same_name(cell, name) for cell in row.names) or any(
        are_names_compatible(cell, name) for cell in row.names[:2]
    )


def _keep_alphanumeric(name: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", name).casefold()))
