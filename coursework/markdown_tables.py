"""Completing the rows of Markdown tables, which JupyterLab pads and mistune would reject."""

import re

TABLE_OR_FENCE = re.compile(
    r"""
    ^[ \t]*(?P<fence>```+|~~~+) [\s\S]*? (?:^[ \t]*(?P=fence)|\Z)
    | ^(?P<indent>[ ]{0,3}) (?=.*\|)\S.* \n [ ]*(?=.*-)(?=.*\|)[-:|][-:| ]*$ (?:\n(?=.*\|).*)*
    """,
    re.VERBOSE | re.MULTILINE,
)
OUTER_BAR = re.compile(r"\A\||(?<!\\)\|\Z")
BAR = re.compile(r"(?<!\\)\|")


def complete_table_rows(markdown: str) -> str:
    """Give each row both outer bars and the header's number of cells. Surplus cells are joined."""
    return TABLE_OR_FENCE.sub(_complete_rows, markdown)


def _complete_rows(match: re.Match[str]) -> str:
    if match["fence"]:
        return match[0]
    rows = [BAR.split(OUTER_BAR.sub("", line.strip())) for line in match[0].split("\n")]
    column_count = len(rows[0])
    if len(rows[1]) != column_count:  # JupyterLab shows no table either
        return match[0]
    if column_count * len(rows) > len(match[0]):  # padding must not grow a text quadratically
        return match[0]
    lines = []
    for cells in rows:
        cells += [""] * (column_count - len(cells))
        cells[column_count - 1 :] = [r"\|".join(cells[column_count - 1 :])]
        lines.append(f"{match['indent']}|{'|'.join(cells)}|")
    return "\n".join(lines)
