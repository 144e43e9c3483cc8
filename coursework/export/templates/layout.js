// Fits each slide on the 1280 × 720 stage, by measuring it in this machine's fonts.
// What does not fit continues on another slide, which repeats the title and the figure or table.
const FONT_SIZES = [34, 31, 28, 26, 24];
const MAX_FONT_SIZE_WITH_FIGURE = 28;

const getItems = (slide) => [...slide.querySelectorAll(".item")];
const getBoxes = (slide) => [...slide.querySelectorAll(".body, .exhibit, .items")];
const isTooWide = (slide) => getBoxes(slide).some((box) => box.scrollWidth > box.clientWidth + 1);
const isTooTall = (slide) => getBoxes(slide).some((box) => box.scrollHeight > box.clientHeight + 1);
const isExhibit = (item) => item.matches(".exhibit");

function applyLayout(slide, items, layout, fontSize) {
  const column = slide.querySelector(".items");
  slide.querySelector(".body").replaceChildren(column);
  column.replaceChildren(...items);
  if (layout === "beside") column.before(items.find(isExhibit));
  slide.dataset.layout = layout;
  slide.style.setProperty("--size", `${fontSize}px`);
  return !isTooWide(slide) && !isTooTall(slide);
}

// Put `items` on the slide in the largest font that fits, and return whether any does.
function fit(slide, items) {
  const exhibit = items.find(isExhibit);
  const canBeBeside = exhibit && items.length > 1 && !exhibit.querySelector(".wide, .explorer");
  const preferredLayouts = exhibit?.querySelector("table") ? ["column", "beside"] : ["beside", "column"];
  const layouts = canBeBeside ? preferredLayouts : ["column"];
  const sizes = FONT_SIZES.filter((size) => size <= MAX_FONT_SIZE_WITH_FIGURE || !exhibit?.querySelector("figure"));
  return sizes.some((size) => layouts.some((layout) => applyLayout(slide, items, layout, size)));
}

// Return the positions at which `item` can be split: between rows or list items, or else words.
function findBreaks(item, allowWords) {
  const parts = [...item.querySelectorAll("tbody > tr, .list > * > li, .line")];
  if (parts.length > 1) return parts.slice(1).map((part) => [part.parentNode, [...part.parentNode.childNodes].indexOf(part)]);
  const breaks = [];
  const walker = document.createTreeWalker(item, NodeFilter.SHOW_TEXT);
  while (allowWords && !isExhibit(item) && walker.nextNode()) {
    const node = walker.currentNode;
    const separator = node.parentElement.closest("pre") && node.data.includes("\n") ? /\n/g : /\s+/g;
    for (const match of node.data.matchAll(separator)) breaks.push([node, match.index + match[0].length]);
  }
  return breaks;
}

function splitItem(item, breakIndex) {
  const [head, tail, range] = [item.cloneNode(true), item.cloneNode(false), new Range()];
  range.selectNodeContents(head);
  range.setStart(...findBreaks(head, true)[breakIndex]);
  tail.append(range.extractContents());
  const [tableHead, list] = [head.querySelector("thead"), tail.querySelector(".list > ol")];
  if (tableHead) tail.querySelector("table")?.prepend(tableHead.cloneNode(true));
  if (list) list.start += head.querySelector("ol").children.length;
  return [head, tail];
}

// Return the longest head of `item` that satisfies `fits`, and its tail; or null if there is none.
function splitToFit(item, fits, allowWords) {
  let [low, high, best] = [0, findBreaks(item, allowWords).length, null];
  while (low < high) {
    const middle = Math.floor((low + high) / 2);
    const parts = splitItem(item, middle);
    if (fits(parts[0])) [low, best] = [middle + 1, parts];
    else high = middle;
  }
  return best;
}

// A question or a repeated item stays with what follows, a formula or list with its lead-in, and
// results with each other.
function staysWithPrevious(item, previous) {
  const areResults = item.querySelector(".result") && previous.querySelector(".result");
  const isLeadIn = previous.matches(".repeated") || previous.querySelector(".question, .heading");
  return areResults || isLeadIn || item.querySelector(".formula, .list");
}

// Divide `items` into those for this slide and the rest. `fits` tests a list of items.
function takeItems(items, fits, allowWords) {
  let count = 0;
  while (count < items.length && fits(items.slice(0, count + 1))) count++;
  if (count === items.length) return [items, []];
  let preferredCount = count;
  while (preferredCount > 0 && staysWithPrevious(items[preferredCount], items[preferredCount - 1])) preferredCount--;
  if (preferredCount > 0) return [items.slice(0, preferredCount), items.slice(preferredCount)];
  const taken = items.slice(0, count);
  const canSplit = !count || items[count].querySelector(".list") || !fits([items[count]]);
  const parts = canSplit && splitToFit(items[count], (head) => fits([...taken, head]), allowWords && !count);
  return parts ? [[...taken, parts[0]], [parts[1], ...items.slice(count + 1)]] : [taken, items.slice(count)];
}

// Return the items that stay on `slide`, and those that continue on the next.
function divideItems(slide, items) {
  const exhibitIndex = items.findIndex(isExhibit);
  const exhibit = items[exhibitIndex];
  const divideText = (texts, rest) => {
    const [taken, left] = takeItems(texts, (candidates) => fit(slide, candidates), true);
    return taken.length ? [taken, [...left, ...rest]] : [texts.slice(0, 1), [...texts.slice(1), ...rest]];
  };
  if (!exhibit) return divideText(items, []);
  const [before, after] = [items.slice(0, exhibitIndex), items.slice(exhibitIndex + 1)];
  const addExhibit = (texts, shown = exhibit) => texts.toSpliced(exhibitIndex, 0, shown);
  if (before.length && !fit(slide, [...before, exhibit])) {
    // The prompts above an explorer need the explorer. Other text can precede its exhibit.
    const isExplorer = exhibit.querySelector(".explorer");
    const [taken, left] = isExplorer ? takeItems(before, (texts) => fit(slide, [...texts, exhibit]), false) : [[]];
    if (taken.length) return [[...taken, exhibit], [...left, exhibit.cloneNode(true), ...after]];
    const introCount = isExplorer ? Math.max(1, before.findIndex((item) => item.querySelector(".list"))) : before.length;
    return divideText(items.slice(0, introCount), items.slice(introCount));
  }
  if (!fit(slide, [exhibit])) {
    const parts = !isTooWide(slide) && splitToFit(exhibit, (head) => fit(slide, [head]), false);
    return parts ? [[parts[0]], [parts[1], ...after]] : [[exhibit], after];
  }
  const [taken, left] = takeItems(after, (texts) => fit(slide, addExhibit([...before, ...texts])), false);
  // A question moves to the next slide if none of its answer fits here, or all of it fits there.
  const questionIndex = taken.findLastIndex((item) => item.querySelector(".question"));
  if (left.length && questionIndex >= 0 && before.length + questionIndex > 0) {
    const isAnswerCut = questionIndex === taken.length - 1;
    if (isAnswerCut || fit(slide, [exhibit, ...taken.slice(questionIndex), ...left])) left.unshift(...taken.splice(questionIndex));
  }
  const repeated = exhibit.cloneNode(true);
  const canRepeat = before.length + taken.length > 0 && left.length && fit(slide, [repeated, left[0]]);
  return [[...before, exhibit, ...taken], canRepeat ? [repeated, ...left] : left];
}

// The last resort, for something that cannot be divided, such as a table of thirty columns.
function shrinkToFit(slide, items) {
  let fontSize = FONT_SIZES.at(-1);
  while (fontSize > 6 && !applyLayout(slide, items, "column", fontSize)) fontSize--;
}

// If there is room, put the rest of an answer under its question again, and code under its formula.
function repeatLeadIn(slide, kept, rest) {
  const index = isExhibit(rest[0]) ? 1 : 0;
  if (!rest[index] || rest[index].querySelector(".question, .heading")) return;
  const selector = rest[index].querySelector(".code") ? ".formula" : ".question";
  const leadIn = kept.findLast((item) => item.querySelector(selector))?.cloneNode(true);
  leadIn?.classList.add("repeated");
  if (leadIn && fit(slide, [...rest.slice(0, index), leadIn, rest[index]])) rest.splice(index, 0, leadIn);
}

function layOutSlide(slide, items) {
  const lines = items.flatMap((item) => [...item.querySelectorAll("pre")]).flatMap((code) => code.textContent.split("\n"));
  slide.style.setProperty("--columns", lines.reduce((longest, line) => Math.max(longest, line.length), 1));
  if (fit(slide, items) || !items.length) return;
  const [kept, rest] = divideItems(slide, items);
  if (rest.length) repeatLeadIn(slide, kept, rest);
  if (!fit(slide, kept)) shrinkToFit(slide, kept);
  if (!rest.length) return;
  const continuation = slide.cloneNode(true);
  continuation.classList.remove("cover-slide");
  // The key press that opens the continuation also reveals its first new item.
  const firstStep = Number((rest.find((item) => !isExhibit(item) && !item.matches(".repeated")) ?? rest[0]).dataset.step);
  for (const item of rest) item.dataset.step = Math.max(0, item.dataset.step - firstStep);
  slide.after(continuation);
  layOutSlide(continuation, rest);
}

await Promise.allSettled([...document.images].map((image) => image.decode()));
for (const image of document.querySelectorAll("figure img")) {
  image.closest("figure").classList.toggle("wide", image.naturalWidth > 2 * image.naturalHeight);
}
for (const details of document.querySelectorAll("details")) details.open = true;
for (const slide of document.querySelectorAll(".slide")) layOutSlide(slide, getItems(slide));
