// Paper does not scroll, so a wide table prints as several, each with the row labels.
const PRINTABLE_WIDTH_EM = 46;

// Return the left edge of each column, and each cell's range of columns. Cells may span several.
function measureColumns(table) {
  table.style.width = "min-content";
  const boxes = [...table.querySelectorAll("th, td")].map((cell) => cell.getBoundingClientRect());
  table.style.width = "";
  const edges = [...new Set(boxes.flatMap((box) => [box.left, box.right].map(Math.round)))].sort((a, b) => a - b);
  const ranges = boxes.map((box) => [box.left, box.right].map((x) => edges.indexOf(Math.round(x))));
  return { edges, ranges };
}

function splitForPrint(table) {
  const maxWidth = PRINTABLE_WIDTH_EM * parseFloat(getComputedStyle(table).fontSize);
  const { edges, ranges } = measureColumns(table);
  if (!edges.length || edges.at(-1) - edges[0] <= maxWidth) return;
  const labelCount = Math.max(1, table.querySelector("tbody tr")?.querySelectorAll("th").length ?? 0);
  const availableWidth = maxWidth - (edges[labelCount] - edges[0]);
  const parts = [];
  for (let start = labelCount, end; start < edges.length - 1; start = end) {
    end = Math.max(start + 1, edges.findLastIndex((x) => x - edges[start] <= availableWidth));
    const part = table.cloneNode(true);
    part.querySelectorAll("th, td").forEach((cell, index) => {
      const countOverlap = (from, to) => Math.max(0, Math.min(to, ranges[index][1]) - Math.max(from, ranges[index][0]));
      const span = countOverlap(0, labelCount) + countOverlap(start, end);
      if (span) cell.colSpan = span;
      else cell.remove();
    });
    part.className = "print-only";
    parts.push(part);
  }
  if (parts.length) table.className = "screen-only";
  table.after(...parts);
}

await Promise.allSettled([...document.querySelectorAll("table img")].map((image) => image.decode()));
document.querySelectorAll("main table").forEach(splitForPrint);
