"""The names that Moodle, Brightspace and Blackboard give. No other file has one by chance."""

import re
from datetime import datetime
from itertools import takewhile

from coursework.grading.download.tree import Owner, Platform
from coursework.grading.grouping import group_by

MOODLE_NAME = re.compile(r"(?P<student>(?P<name>.+?)(?:_(?P<id>\d+))?)_assignsubmission_")
# The date may be translated, but it has a year and then a time.
BRIGHTSPACE_NAME = re.compile(r"(?P<id>\d+)-\d+ - (?P<name>.+?) - (?P<date>.*?\b20\d\d\b.*\d\d.*)")
BRIGHTSPACE_DATE = re.compile(r"([A-Z][a-z]{2})[a-z]* (\d\d?), (\d{4}) (\d\d?)(\d\d)\s([AP]M)")
BLACKBOARD_NAME = re.compile(
    r"(?P<prefix>[^_]+_.+?)_(?P<word>[^\d_]+)_(?P<time>\d{4}(?:-\d\d){5})(?P<suffix>_.*|\.txt)"
)


def parse_platform_names(names: list[str]) -> dict[str, Owner]:
    """Return the owner of each of one directory's `names` that a platform generated."""
    owners = _parse_blackboard_names(names)
    for name in names:
        # The student chooses the end of a name, so the pattern that ends first is the platform's.
        candidates = [_parse_moodle_name(name), _parse_brightspace_name(name), owners.get(name)]
        if matches := [owner for owner in candidates if owner]:
            owners[name] = min(matches, key=lambda owner: len(owner.platform_name))
    return owners


def _parse_moodle_name(name: str) -> Owner | None:
    if not (match := MOODLE_NAME.match(name)):
        return None
    return Owner(match["student"], Platform.MOODLE, match["id"] or "", match["name"])


def _parse_brightspace_name(name: str) -> Owner | None:
    if not (match := BRIGHTSPACE_NAME.match(name)):
        return None
    submitted_at = None
    if date := BRIGHTSPACE_DATE.search(match["date"]):
        submitted_at = _parse_time(" ".join(date.groups()), "%b %d %Y %I %M %p")
    student = f"{match['id']} - {match['name']}"
    return Owner(
        student, Platform.BRIGHTSPACE, match["id"], match["name"], submitted_at=submitted_at
    )


def _parse_blackboard_names(names: list[str]) -> dict[str, Owner]:
    matches = [match for name in names if (match := BLACKBOARD_NAME.fullmatch(name))]
    has_receipts = any(match["suffix"] == ".txt" for match in matches)
    is_uniform = len({match["word"] for match in matches}) == 1
    # One directory may hold the downloads of several assignments.
    downloads = group_by(matches, lambda match: match["prefix"].partition("_")[0])
    owners = {}
    for download in downloads.values():
        prefixes = {match["prefix"] for match in download}
        title_length = _count_title_fields(prefixes)
        for match in download:
            if match["word"] == "attempt" or has_receipts or (is_uniform and len(prefixes) > 1):
                owners[match.string] = _create_blackboard_owner(match, title_length)
    return owners


def _count_title_fields(prefixes: set[str]) -> int:
    """Return how many `_` fields of `<title>_<username>` belong to the title."""
    if len(prefixes) == 1:
        return 1
    columns = zip(*(prefix.split("_")[:-1] for prefix in prefixes), strict=False)
    return len(list(takewhile(lambda fields: len(set(fields)) == 1, columns)))


def _create_blackboard_owner(match: re.Match[str], title_length: int) -> Owner:
    fields = match["prefix"].split("_")
    username = "_".join(fields[title_length:])
    return Owner(
        username,
        Platform.BLACKBOARD,
        platform_id=username,
        platform_name=match["prefix"],
        submitted_at=_parse_time(match["time"], "%Y-%m-%d-%H-%M-%S"),
        # A late student can change the prefix that all names share, and so `title_length`.
        aliases=tuple("_".join(fields[index:]) for index in range(1, len(fields))),
    )


def _parse_time(text: str, time_format: str) -> datetime | None:
    try:
        return datetime.strptime(text, time_format)
    except ValueError:
        return None
