"""The tree of a download, and the owner that a layout assigns to a node of it."""

import itertools
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from enum import Enum

from coursework.grading.grouping import group_by
from coursework.notebook import Node, get_code_sources, get_parameter


class Platform(Enum):
    MOODLE = "Moodle"
    CANVAS = "Canvas"
    BLACKBOARD = "Blackboard"
    BRIGHTSPACE = "Brightspace"


@dataclass(frozen=True)
class Owner:
    """What the name of a file or directory says about its student.

    Attributes:
        platform_id: The id of the participant, user or group on `platform`.
        platform_name: The name that precedes the id in the download.
        is_late: None if the download does not say.
        aliases: Other values that `student` may have had in an earlier run.
    """

    student: str
    platform: Platform | None = None
    platform_id: str = ""
    platform_name: str = ""
    attachment_id: str = ""
    submitted_at: datetime | None = None
    is_late: bool | None = None
    aliases: tuple[str, ...] = ()


@dataclass(frozen=True)
class Signature:
    """A notebook's assignment id or else its title, and its NAME and STUDENT_NUMBER."""

    assignment: str = ""
    name: str = ""
    student_number: str = ""

    def matches(self, other: "Signature") -> bool:
        """Return whether both are signed by one person, who may abbreviate or omit the name."""
        if self.student_number and other.student_number:
            return self.student_number.casefold() == other.student_number.casefold()
        return are_names_compatible(self.name, other.name)

    def conflicts_with(self, other: "Signature") -> bool:
        has_names = self.name and other.name
        has_numbers = self.student_number and other.student_number
        return bool(has_names or has_numbers) and not self.matches(other)


@dataclass
class Tree:
    """A file or directory. `signature` is None unless it is a notebook, readable or not."""

    path: str
    is_directory: bool = True
    signature: Signature | None = None
    children: dict[str, "Tree"] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    def add_path(self, path: str) -> "Tree":
        """Return the descendant at the relative `path`, creating the missing nodes."""
        node = self
        for name in path.split("/"):
            node.is_directory = True
            node = node.children.setdefault(name, Tree(f"{node.path}/{name}".lstrip("/")))
        return node

    def list_nodes(self) -> list["Tree"]:
        return [self, *(node for child in self.children.values() for node in child.list_nodes())]

    def list_notebooks(self) -> list[tuple["Tree", Signature]]:
        return [(node, node.signature) for node in self.list_nodes() if node.signature]

    def list_signatures(self) -> list[Signature]:
        return [signature for _, signature in self.list_notebooks()]


def read_signature(notebook: Node) -> Signature:
    texts = (cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    metadata = notebook.metadata.get("coursework")
    assignment_id = metadata.get("assignment") if isinstance(metadata, dict) else None
    sources = get_code_sources(notebook)
    return Signature(
        assignment=str(assignment_id or next(texts, "").strip().partition("\n")[0]),
        name=_get_setting(sources, "NAME"),
        student_number=_get_setting(sources, "STUDENT_NUMBER"),
    )


def _get_setting(sources: list[str], name: str) -> str:
    """Searching only the cells that have `name` is several times as quick."""
    return get_parameter([source for source in sources if name in source], name)


def are_names_compatible(first: str, second: str) -> bool:
    """Return whether one non-empty name has all the words of the other, in any order."""
    shorter, longer = sorted(map(_split_words, (first, second)), key=len)
    return bool(shorter) and shorter <= longer


def _split_words(name: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", name).casefold()))


def find_conflict(signatures: Iterable[Signature]) -> tuple[Signature, Signature] | None:
    """Return two signatures of different people, if there are any."""
    pairs = itertools.combinations(dict.fromkeys(signatures), 2)
    return next(((first, second) for first, second in pairs if first.conflicts_with(second)), None)


def has_one_signer(signatures: list[Signature]) -> bool:
    return all(signatures[0].matches(signature) for signature in signatures)


def group_by_assignment(signatures: Iterable[Signature]) -> list[list[Signature]]:
    return list(group_by(signatures, lambda signature: signature.assignment).values())
