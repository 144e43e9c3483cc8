"""The columns that a caller expects, and how a file's headings are matched to them."""

import difflib
import json
import re
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import pandas as pd

MISSING_MARKERS = frozenset("? NA N/A NaN na n/a nan NULL null #N/A".split()) | {""}


class Table(NamedTuple):
    """The columns that were read, indexed by row number, and the file's heading for each."""

    frame: pd.DataFrame
    headings: dict[str, str]  # empty if the file has no header


class Match(NamedTuple):
    """The column that a heading denotes. Of several headings, the lowest `rank` is used."""

    rank: int
    name: str


@dataclass(frozen=True)
class TableSchema:
    """What to read from a file. Headings match in any letter case and any order.

    Attributes:
        columns: The required columns. If empty, every column is read and its type is inferred.
        text: The columns that hold text. All other required or optional columns hold numbers.
        order: Every known column, in the order of a file with no header. Those that are not in
            `columns` are optional.
        order_by_cardinality: Names for the columns of a file with unknown headings, from the
            column with the fewest distinct values to that with the most.
        aliases: For each column, other headings that denote it.
        weak_aliases: The same, for headings that count only if no other denotes the column.
        renames: The user's mapping from heading to column, which overrides all of the above.
        rename_advice: How to pass `renames`, for error messages. `{mapping}` is an example.
        codes: For each numeric column, the words that stand for numbers.
        matlab_parts: For each block of rows, the MATLAB variables that hold its columns.
        matlab_part_column: The column that receives the name of each row's block.
        matlab_headings: The MATLAB variable, if any, that holds the headings of the blocks.
        names, header_row, skip_rows, missing, allow_totals: See `read_table`.
    """

    columns: Sequence[str] = ()
    text: Collection[str] = ()
    order: Sequence[str] = ()
    order_by_cardinality: Sequence[str] = ()
    aliases: Mapping[str, Sequence[str]] = field(default_factory=dict)
    weak_aliases: Mapping[str, Sequence[str]] = field(default_factory=dict)
    renames: Mapping[str, str] = field(default_factory=dict)
    rename_advice: str = ""
    codes: Mapping[str, Mapping[str, int]] = field(default_factory=dict)
    matlab_parts: Mapping[str, Sequence[str]] = field(default_factory=dict)
    matlab_part_column: str = ""
    matlab_headings: str = ""
    names: Sequence[str] = ()
    header_row: int | None = None
    skip_rows: Collection[int] = ()
    missing: frozenset[str] = MISSING_MARKERS
    allow_totals: bool = False

    def is_text(self, name: str) -> bool:
        return any(fold_case(name) == fold_case(text_name) for text_name in self.text)

    def match_heading(self, heading: str) -> Match | None:
        """Return the column that `heading` denotes, or None if it is unknown."""
        match = self._matches_by_name.get(fold_case(heading))
        return match or self._matches_by_alias.get(_normalise_alias(heading))

    def count_matches(self, headings: Sequence[str]) -> int:
        """Return the number of distinct known columns that `headings` denote."""
        if not self._matches_by_name:
            return 0
        return len({match.name for match in map(self.match_heading, headings) if match})

    def locate_columns(self, headings: Sequence[str]) -> dict[str, int]:
        """Return the index in `headings` of each column to read, in the schema's order."""
        for renamed in self.renames:
            if fold_case(renamed) not in map(fold_case, headings):
                raise ValueError(
                    f"there is no column {renamed!r} to rename. {_format_headings(headings)}"
                )

        candidates: dict[str, list[tuple[int, int]]] = {}
        for index, heading in enumerate(headings):
            if match := self.match_heading(heading):
                candidates.setdefault(match.name, []).append((match.rank, index))
            elif heading and not self.columns:
                candidates.setdefault(heading, []).append((0, index))
        if absent := [name for name in self.columns if name not in candidates]:
            raise ValueError(self._describe_absent_columns(absent, headings))

        indices = {}
        expected_names = [*self.columns, *self.order] or list(candidates)
        for name in filter(candidates.__contains__, expected_names):
            (rank, index), *others = sorted(candidates[name])
            if others and others[0][0] == rank:
                first, second = headings[index], headings[others[0][1]]
                if first == second:
                    raise ValueError(f"two columns are named {first!r}; rename or delete one")
                problem = f"{first!r} and {second!r} both mean {name}; rename or delete one"
                raise ValueError(problem + self._advise_rename(first, name))
            indices[name] = index
        return indices

    @cached_property
    def _matches_by_name(self) -> dict[str, Match]:
        names = (*self.text, *self.columns, *self.order)
        own = {fold_case(name): Match(1, name) for name in names}
        return own | {fold_case(old): Match(0, new) for old, new in self.renames.items()}

    @cached_property
    def _matches_by_alias(self) -> dict[str, Match]:
        return {
            _normalise_alias(alias): Match(rank, name)
            for rank, aliases_by_name in [(2, self.aliases), (3, self.weak_aliases)]
            for name, aliases in aliases_by_name.items()
            for alias in aliases
        }

    def _describe_absent_columns(self, absent: list[str], headings: Sequence[str]) -> str:
        unused = {fold_case(name): name for name in headings if not self.match_heading(name)}
        similar = difflib.get_close_matches(fold_case(absent[0]), unused, n=1)
        example = unused[similar[0]] if similar else "name in the file"
        advice = self._advise_rename(example, absent[0])
        return f"missing: {', '.join(absent)}. {_format_headings(headings)}{advice}"

    def _advise_rename(self, heading: str, name: str) -> str:
        mapping = json.dumps({heading: name}, ensure_ascii=False)
        return f". {self.rename_advice.format(mapping=mapping)}" if self.rename_advice else ""


def fold_case(heading: str) -> str:
    """Return `heading` in a form that ignores letter case and Unicode composition."""
    return unicodedata.normalize("NFC", heading).lower()


def _normalise_alias(heading: str) -> str:
    return re.sub(r"[\s_.-]", "", fold_case(heading))


def _format_headings(headings: Sequence[str]) -> str:
    shown = [" ".join(heading[:40].split()) for heading in headings[:30] if heading]
    return f"Found: {', '.join(shown)}"
