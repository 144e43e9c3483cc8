"""Canvas's names. `hw_3_20260001_a.ipynb` has their form too, so a whole directory decides."""

import re
import statistics
from collections import defaultdict
from pathlib import PurePosixPath

from coursework.errors import UserError
from coursework.grading.download.plain import COPY_SUFFIX
from coursework.grading.download.tree import (
    Owner,
    Platform,
    Signature,
    Tree,
    find_conflict,
    group_by_assignment,
    has_one_signer,
)

# An id is a database key, so it has no leading zero.
ATTACHMENT = r"(?:(?P<attachment>[1-9]\d*)_|(?:text|link)\.html$)"
ANONYMOUS_NAME = re.compile(rf"(?P<late>LATE_)?anon_(?P<id>[A-Za-z0-9]+)_{ATTACHMENT}")
AFTER_STUDENT_NAME = re.compile(rf"(?=(?P<late>_LATE|_late)?_(?P<id>[1-9]\d*)_{ATTACHMENT})")
ANONYMOUS = "anon"
USUAL_MINIMUM_ID_LENGTH = 5  # Of an attachment. Used as evidence, never as a requirement.


def parse_canvas_names(nodes: list[Tree]) -> dict[str, Owner]:
    """Return the owners of those `nodes` that Canvas named, by name.

    Raise a UserError if the names fit both Canvas and one file for each student.
    """
    owners = _parse_names([node.name for node in nodes])
    return owners if owners and _is_canvas_download(nodes, owners) else {}


def list_canvas_names(file_names: list[str], is_only_directory: bool) -> list[str]:
    """Return the Canvas names in a subdirectory, unless they may be one student's own names."""
    owners = _parse_names(file_names)
    names = {owner.platform_name for owner in owners.values()}
    long_id_names = {
        owner.platform_name
        for owner in owners.values()
        if len(owner.attachment_id) >= USUAL_MINIMUM_ID_LENGTH
    }
    is_download = (
        any(map(_has_canvas_marker, owners.values()))
        or len(long_id_names) > 1
        or (is_only_directory and (bool(long_id_names) or len(names) > 1))
    )
    return list(owners) if is_download else []


def _parse_names(file_names: list[str]) -> dict[str, Owner]:
    owners = _select_parses({name: _list_parses(name) for name in file_names})
    invalid_names = _find_invalid_names(owners)
    if 2 * len(invalid_names) >= len(owners):
        return {}
    return {name: owner for name, owner in owners.items() if name not in invalid_names}


def _list_parses(file_name: str) -> list[Owner]:
    """A group's name may end in a number, and the student's file name may start with one."""
    if match := ANONYMOUS_NAME.match(file_name):
        return [_create_owner(ANONYMOUS, match)]
    parses = []
    for match in AFTER_STUDENT_NAME.finditer(file_name):
        name = file_name[: match.start()]
        if not re.search("[A-Z]", name) and not name.endswith("_late"):
            parses.append(_create_owner(name, match))
    return parses


def _create_owner(name: str, match: re.Match[str]) -> Owner:
    return Owner(
        f"{name}_{match['id']}",
        Platform.CANVAS,
        platform_id=match["id"],
        platform_name=name,
        attachment_id=match["attachment"] or "",
        is_late=bool(match["late"]),
    )


def _select_parses(parses: dict[str, list[Owner]]) -> dict[str, Owner]:
    """Return, for each file name, the parse that is most like the rest of the download."""
    certain = [owners[0] for owners in parses.values() if len(owners) == 1]
    certain_students = {owner.student for owner in certain}
    id_lengths = [len(owner.attachment_id) for owner in certain if owner.attachment_id]
    usual_length = statistics.median_low(id_lengths) if id_lengths else None
    ids_by_name = defaultdict(set)
    for owners in parses.values():
        for owner in owners:
            ids_by_name[owner.platform_name].add(owner.platform_id)

    def rank_parse(owner: Owner) -> tuple[int, ...]:
        return (
            owner.student not in certain_students,
            abs(len(owner.attachment_id) - usual_length) if usual_length else 0,
            len(ids_by_name[owner.platform_name]),  # `group` precedes 1, 2, 3, …
            len(owner.platform_id) < 2 or 0 < len(owner.attachment_id) < USUAL_MINIMUM_ID_LENGTH,
        )

    return {name: min(owners, key=rank_parse) for name, owners in parses.items() if owners}


def _find_invalid_names(owners: dict[str, Owner]) -> set[str]:
    """In Canvas a user id has one name, and an attachment id has one file."""
    names_by_user, stems_by_attachment = defaultdict(set), defaultdict(set)
    for file_name, owner in owners.items():
        names_by_user[owner.platform_id].add(owner.platform_name)
        if owner.attachment_id:
            stem = re.sub(f"{COPY_SUFFIX}$", "", PurePosixPath(file_name).stem)
            stems_by_attachment[owner.attachment_id].add(stem.replace("_LATE_", "_"))
    return {
        file_name
        for file_name, owner in owners.items()
        if len(names_by_user[owner.platform_id]) > 1
        or len(stems_by_attachment[owner.attachment_id]) > 1
    }


def _is_canvas_download(nodes: list[Tree], owners: dict[str, Owner]) -> bool:
    """Return whether files that share a name and user id can be taken for one student's."""
    if any(map(_has_canvas_marker, owners.values())):
        return True
    # A zip and the directory that it was unpacked to are one attachment.
    attachments = {owners[node.name]: node for node in nodes if node.name in owners}
    signatures: dict[tuple[str, str], list[Signature]] = defaultdict(list)
    for owner, node in attachments.items():
        signatures[owner.platform_name, owner.platform_id] += node.list_signatures()
    doubtful = {
        user: own
        for user, own in signatures.items()
        if find_conflict(own)
        or (len(group_by_assignment(own)) < len(own) and not has_one_signer(own))
    }
    other_names = {name for name, _ in signatures} - {name for name, _ in doubtful}
    if any(map(find_conflict, doubtful.values())):
        return len(other_names) > 1
    if other_names or len({name for name, _ in doubtful}) > 2:
        return True
    prefix = "_".join(next(iter(doubtful)))
    if len(attachments) == len(signatures):
        return True  # No two files share a prefix: the notebooks are in one zip.
    raise UserError(
        f"Ambiguous layout: the files {prefix}_… are either one Canvas student's or one for each "
        "student. Put each student's files in a directory named after the student"
    )


def _has_canvas_marker(owner: Owner) -> bool:
    """Return whether the name has a part that only Canvas writes: LATE, anon, text or link."""
    return bool(owner.is_late) or owner.platform_name == ANONYMOUS or not owner.attachment_id
