"""Markdown and LaTeX render as in JupyterLab, and the result is inert."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from coursework.latex import Formula, extract_formulas, restore_formulas, typeset_formula
from coursework.markup import (
    MAX_UNTRUSTED_LENGTH,
    parse_html,
    render_html,
    render_markdown,
    render_untrusted_html,
    render_untrusted_markdown,
)

PNG_BUNDLE, PNG_URL = {"image/png": "YW\nJj"}, "data:image/png;base64,YWJj"
ACTIVE_HTML = """<script>alert(1)</script><style>p { display: none }</style>
<img src="x.png" onerror="alert(1)"> <a href="javascript:alert(1)">one</a>
<a href=" DATA:text/html,x">two</a> <p style="position: fixed; background: url(x)">three</p>"""
each_renderer = pytest.mark.parametrize("render", [render_markdown, render_untrusted_markdown])


def find_formulas(source):
    return [item.latex for item in extract_formulas(source)[1] if isinstance(item, Formula)]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("$a$ and $ b $ and $$c\n- d$$", ["a", " b ", "c\n- d"]),
        (r"\(a\) \\(b\\) \[c^2\] \\[d\\]", ["a", "b", "c^2", "d"]),
        (r"\begin{align*}a\end{align*}", [r"\begin{align*}a\end{align*}"]),
        ("$5 or $6", []),
        (r"5$ or 6$, \$a\$ and \[1\]", []),
        ("`$a` and `b$`\n\n```\n$c$\n```\n$d$", ["d"]),
        ("$a\n\nb$", []),
        (r"$\$5 + a$", [r"\$5 + a"]),
    ],
)
def test_formula_delimiters(source, expected):
    assert find_formulas(source) == expected


@given(st.lists(st.sampled_from([*"$`\\a \n|", "$$", "@@0@@", "@@", "1", r"\(", r"\)"])))
def test_extraction_round_trips(pieces):
    source = "".join(pieces)
    assert restore_formulas(*extract_formulas(source)) == source


@each_renderer
def test_bar_in_formula_does_not_split_table_cell(render):
    soup = parse_html(render("| Quantity | Value |\n|---|---|\n| $P(a|b)$ | 0.25 |"))
    formula_cell, value_cell = soup.select("tbody td")
    assert formula_cell.select("img.math, math") and value_cell.text == "0.25"


@each_renderer
@pytest.mark.parametrize(
    ("source", "name"),
    [
        ("![x](attachment:a.png)", "a.png"),
        ("![x](<attachment:a b.png>)", "a b.png"),
        ("![x](attachment:Screenshot (2) at 9.41.png)", "Screenshot (2) at 9.41.png"),
        ("![x](attachment:a%20b.png)", "a b.png"),
        ("![x](attachment:a%20b.png)", "a%20b.png"),
        ("![x](attachment:carré.png)", "carré.png"),
        ('<img src="attachment:a b.png" width="80" alt="x">', "a b.png"),
        (f"![x]({PNG_URL})", "unused"),
    ],
)
def test_pasted_image_is_embedded(render, source, name):
    soup = parse_html(render(f"{source} after", {name: PNG_BUNDLE}))
    assert (soup.img["src"], soup.img["alt"], soup.text.strip()) == (PNG_URL, "x", "after")


@each_renderer
@pytest.mark.parametrize(
    "source",
    ["![](attachment:lost.png)", "![](lost.png)", "![](https://example.invalid/lost.png)"],
)
def test_unavailable_image_leaves_a_note(render, source, capsys):
    soup = parse_html(render(source))
    assert not soup.img and "lost.png" in soup.select_one(".omission").text
    assert capsys.readouterr().out == ""


@pytest.mark.parametrize("tag", ["iframe", "video", "audio", "svg"])
def test_embedded_element_leaves_a_note(tag):
    soup = parse_html(render_markdown(f'<{tag} src="a"></{tag}>\n\nafter'))
    assert tag in soup.select_one(".omission").text and "after" in soup.text


def test_image_files_are_read_only_from_trusted_text(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "größe 1.png").write_bytes(b"abc")
    (tmp_path / "marks.csv").write_bytes(b"abc")
    source = f'![](größe%201.png) <img src="{tmp_path}/größe 1.png"> ![](marks.csv)'
    images = parse_html(render_markdown(source, None, tmp_path))("img")
    assert [image["src"] for image in images] == [PNG_URL] * 2
    assert not parse_html(render_untrusted_markdown(source)).img


@pytest.mark.parametrize(
    "render", [render_markdown, render_untrusted_markdown, render_html, render_untrusted_html]
)
def test_active_content_is_removed(render):
    html = render(ACTIVE_HTML)
    # A student's scripts and styles are shown as escaped text, so there only the tags count.
    checked = "".join(re.findall("<[^>]*>", html)) if render is render_untrusted_markdown else html
    assert not re.search("script|alert|href|display|position|url", checked)
    assert all(word in html for word in ("one", "two", "three"))


@each_renderer
def test_inline_html_is_kept_and_lookalikes_stay_text(render):
    soup = parse_html(render('x<sub>1</sub> <span style="color: red">r</span> a<b and c>d <unk>'))
    assert soup.sub.text == "1" and "red" in soup.span["style"]
    assert soup.text.strip().endswith("a<b and c>d <unk>")


@each_renderer
def test_invalid_formula_and_code_are_shown_as_typed(render):
    soup = parse_html(render("$\\left($ `$a$`\n\n    $b$\n\n```python\nc = '$c$'\n```"))
    assert soup.text.split() == ["$\\left($", "$a$", "$b$", "c", "=", "'$c$'"]


def test_untrusted_formula_text_is_escaped():
    soup = parse_html(render_untrusted_markdown(r"$\text{<b>x</b>} \href{javascript:a}{y}$"))
    assert soup.math.text == "<b>x</b>y" and not soup.select("b, [href]")


@pytest.mark.parametrize(
    "source",
    [
        "$" + "x^{" * 40 + "x" + "}" * 40 + "$",  # would take ziamath hours
        r"$\def\a{x}\def\b{\a\a}\b x$",
        "$" + "x+" * 3000 + "x$",
        "x" * (MAX_UNTRUSTED_LENGTH + 1),
        "<div>" * 2000 + "x",
    ],
    ids=["nested", "macro", "long formula", "long text", "deep html"],
)
def test_huge_untrusted_text_keeps_its_content(source):
    text = parse_html(render_untrusted_markdown(source)).text
    assert text.count("x") == source.count("x")


def test_formulas_in_html_outputs_are_typeset():
    soup = parse_html(render_html("<table><tr><th>$\\theta$</th><td><code>$a$</code></td></table>"))
    assert soup.th.img["alt"] == "\\theta" and soup.td.text == "$a$"


@pytest.mark.parametrize(
    ("latex", "equivalent"),
    [
        (r"$5% + x$", r"$5\% + x$"),
        (r"$x \label{a}$", r"$x$"),
        (
            r"\begin{align}[a] &= c \\ [d] &= e\end{align}",
            r"\begin{align}{[}a] &= c \\ {[}d] &= e\end{align}",
        ),
    ],
)
def test_latex_quirks_lose_no_glyph(latex, equivalent):
    images = [typeset_formula(Formula(source, False), 10) for source in (latex, equivalent)]
    assert images[0].svg.count(b"<path") == images[1].svg.count(b"<path") > 0


def test_brackets_grow_with_their_content():
    tall = typeset_formula(Formula(r"$$\left(\frac{a}{b}\right)$$", False), 10)
    assert tall.height > 1.8 * typeset_formula(Formula("$$(a)$$", False), 10).height


@pytest.mark.parametrize(
    "template",
    [
        *(
            rf"\begin{{{name}}}%s\end{{{name}}}"
            for name in ("aligned", "align", "eqnarray*", "gathered", "multline", "split")
        ),
        r"\begin{alignat}{2}%s\end{alignat}",
        r"\begin{equation}\begin{aligned}%s\end{aligned}\end{equation}",
        "%s",
    ],
)
def test_derivation_has_one_row_for_each_line(template):
    latex = template % r"a &= b \\ c &= d"
    soup = parse_html(render_untrusted_markdown(f"$${latex}$$"))
    assert [row.text for row in soup.find_all("mtr")] == ["a=b", "c=d"]


def test_cancelled_term_keeps_its_notation():
    soup = parse_html(render_untrusted_markdown(r"$\cancel{2} x$"))
    assert "strike" in soup.menclose["notation"]


@pytest.mark.parametrize("opening", ["<style>", "<SCRIPT>", "<!--", "<iframe>", "<svg>", "<?"])
@pytest.mark.parametrize("template", ["one %s two\n\nthree", "<div>one\n%s two\n\nthree"])
def test_unclosed_element_hides_none_of_a_students_text(template, opening):
    soup = parse_html(render_untrusted_markdown(template % opening))
    assert soup.text.split() == ["one", opening, "two", "three"]
