"""The docs' example runs, their links lead somewhere, and they list every public name."""

import re
from pathlib import Path

import helpers
from helpers import teaching

ROOT = Path(__file__).parent.parent


def test_the_example_on_a_table_of_your_own(tmp_path, monkeypatch, capsys):
    rows = [f"{area},5;{area % 3};{2 * area + 7 * (area % 3)}" for area in range(50, 60)]
    (tmp_path / "houses.csv").write_text("\n".join(["Sales", "Area;Rooms;Price", *rows, "70;?;9"]))
    monkeypatch.chdir(tmp_path)
    page = (ROOT / "docs" / "own-files.md").read_text("utf-8")
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], {})
    assert float(capsys.readouterr().out) < 1e-20  # the prices are exactly linear


def test_links():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("d*/*.md")]:
        for target in re.findall(r'(?:\]\(|src=")([^)"#]+)', page.read_text("utf-8")):
            assert (page.parent / target).exists(), (page.name, target)


def test_every_public_name_is_listed():
    page = (ROOT / "docs" / "helpers.md").read_text("utf-8")
    names = [re.sub("^(draw|explore)_.*", r"\1_…", name) for name in teaching.__all__]
    assert [name for name in helpers.__all__ + names if not re.search(rf"[` ]{name}", page)] == []
