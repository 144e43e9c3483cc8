"""Exported files in a browser that has no network."""

import contextlib
import os

import pytest

from tests.support.jupyterlab import BROWSER, launch_browser

requires_browser = pytest.mark.skipif(
    not BROWSER and not os.environ.get("CI"), reason="neither Chromium nor Chrome is on PATH"
)
# Presses → from the first slide to the last, and measures the screen after each press.
FIND_DEFECTS_SCRIPT = """async (minFontSize) => {
  const defects = new Set(), all = [...document.querySelectorAll(".slide")], seen = new Set();
  const pressKey = (key) =>
    document.body.dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true}));
  const isVisible = (element) => element.checkVisibility({visibilityProperty: true});
  const isWithin = (a, b) =>
    a.left > b.left - 2 && a.right < b.right + 2 && a.top > b.top - 6 && a.bottom < b.bottom + 6;
  const getBox = (element) => element.getBoundingClientRect();
  await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
  pressKey("Home");
  for (let isLast = false; !isLast; pressKey("ArrowRight")) {
    const [slide, ...others] = all.filter(isVisible);
    const report = (defect) => defects.add(`${all.indexOf(slide) + 1}: ${defect}`);
    const scale = getBox(slide).width / slide.offsetWidth;
    const getFontSize = (element) => parseFloat(getComputedStyle(element).fontSize) * scale;
    seen.add(slide);
    if (others.length) report("two slides at once");
    if (!slide.querySelector("h2").textContent.trim()) report("no title");
    const viewport = new DOMRect(0, 0, innerWidth, innerHeight);
    if (!isWithin(getBox(slide), viewport)) report("off the screen");
    const texts = document.createTreeWalker(slide, NodeFilter.SHOW_TEXT);
    while (texts.nextNode()) {
      const text = texts.currentNode, element = text.parentElement, range = new Range();
      if (!text.data.trim() || !isVisible(element)) continue;
      range.selectNode(text);
      if (getFontSize(element) < minFontSize - 0.01) report("small font");
      const container = element.closest(".body") ?? slide;
      if (!isWithin(getBox(range), getBox(container))) report("text overflows");
    }
    const elements = slide.querySelectorAll(".body :is(img, table, input, select)");
    for (const element of [...elements].filter(isVisible)) {
      const box = getBox(element);
      const margin = Math.max(0, -parseFloat(getComputedStyle(element).marginLeft));
      const content = new DOMRect(box.x + margin, box.y, box.width - margin, box.height);
      if (!isWithin(content, getBox(slide.querySelector(".body")))) report("overflow");
      if (element.matches("img") && !element.naturalWidth) report("a broken image");
      if (element.matches("figure img") && box.height < 330 * scale) report("a small figure");
      // A formula's width is given in ems, and its letters are 20/18 em.
      const size = (getBox(element).width / parseFloat(element.style.width)) * (20 / 18);
      if (element.matches(".math") && size < minFontSize) report("a small formula");
    }
    isLast = slide === all.at(-1) && !slide.querySelector(".pending");
  }
  if (seen.size < all.length) defects.add("a slide was never reached");
  return [...defects];
}"""


@contextlib.contextmanager
def open_offline_browser():
    """Fails at the end if a page raised an error, was refused something or made a request."""
    errors = []

    def on_request(request):
        if not request.url.startswith(("file:", "data:")):
            errors.append(request.url)

    with launch_browser() as browser:
        context = browser.new_context(offline=True, has_touch=True)
        context.on("request", on_request)
        context.on("weberror", lambda error: errors.append(error.error))
        context.on("console", lambda line: line.type == "error" and errors.append(line.text))
        yield context
    assert errors == []


def open_file(browser, path, size=(1280, 720)):
    page = browser.new_page()
    page.set_viewport_size({"width": size[0], "height": size[1]})
    page.goto(path.as_uri())
    if path.name.endswith(".slides.html"):
        page.locator("body.ready").wait_for()
    return page


def find_slide_defects(page, min_font_size):
    return page.evaluate(FIND_DEFECTS_SCRIPT, min_font_size)
