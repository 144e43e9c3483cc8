"""Every output that JupyterLab shows is rendered, or replaced by a visible note."""

import base64

import pytest

from coursework.markup import parse_html
from coursework.outputs import render_output, render_untrusted_output

each_renderer = pytest.mark.parametrize("render", [render_output, render_untrusted_output])


@each_renderer
@pytest.mark.parametrize(
    ("data", "expected"),
    [
        ({"text/plain": "<b>7</b>"}, "<b>7</b>"),
        ({"text/html": "<b>7</b>", "text/plain": "repr"}, "7"),
        ({"text/markdown": "**7**", "text/plain": "repr"}, "7"),
        ({"application/json": {"é": [7]}, "text/plain": "repr"}, '{ "é": [ 7 ] }'),
        ({"application/vnd.plotly.v1+json": {}}, "Not shown: an interactive Plotly figure"),
        ({"application/vnd.jupyter.widget-view+json": {}}, "Not shown: an interactive widget"),
        (
            {"text/html": "<div></div><script>a()</script>"},
            "Not shown: an output of type text/html",
        ),
        ({"application/x-new": "7", "text/plain": "repr"}, "Not shown: an output of type appl"),
    ],
)
def test_display_data(render, data, expected):
    text = parse_html(render({"output_type": "display_data", "data": data})).text
    assert " ".join(text.split()).startswith(expected)


@each_renderer
@pytest.mark.parametrize("image", [{"image/png": "YWJj"}, {"image/svg+xml": "<svg/>"}])
def test_static_image_is_preferred_to_a_note(render, image):
    data = {"application/vnd.plotly.v1+json": {}, "text/html": "<script></script>", **image}
    element = parse_html(render({"data": data, "metadata": {"alt": 'A "plot"'}})).img
    assert element["alt"] == 'A "plot"'
    assert element["src"].startswith(f"data:{next(iter(image))};base64,")
    assert base64.b64decode(element["src"].split(",")[1]).startswith((b"abc", b"<svg"))


@each_renderer
def test_stream_shows_what_a_terminal_would(render):
    output = {"output_type": "stream", "text": "\x1b[31mred\x1b[0m\r\n10%\r50%\r100%\n"}
    assert parse_html(render(output)).text.split() == ["red", "100%"]


@each_renderer
@pytest.mark.parametrize(
    ("traceback", "expected"),
    [(["File /home/a.py", "Error: a", "b"], "Error: a\nb"), (["a", "b"], "a\nb")],
)
def test_error_shows_its_message_without_the_stack(render, traceback, expected):
    output = {"output_type": "error", "ename": "Error", "evalue": "a\nb", "traceback": traceback}
    assert parse_html(render(output)).text == expected


def test_lost_styles_of_a_table_are_noted():
    html = "<style>#T_a1_row0_col0 {color: red}</style><table><tr><td>7</td></tr></table>"
    text = parse_html(render_output({"data": {"text/html": html}})).get_text()
    assert "7" in text and "Not shown: this table's colours" in text
