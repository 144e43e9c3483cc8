// An explorer shows one of the frames that its Python drew. Its copies on several slides stay in sync.
async function decompress(base64) {
  const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

const getControls = (explorer) => [...explorer.querySelectorAll("input, select")];

function showFrame(explorer, { layouts, definitions, fragments, frames }) {
  const countStops = (control) => control.options?.length ?? Number(control.max) + 1;
  const frameIndex = getControls(explorer).reduce((index, control) => index * countStops(control) + Number(control.value), 0);
  const panels = frames[frameIndex].map((indices) => indices.map((index) => fragments[index]).join(""));
  const buildUrl = ({ background, offsets }) => {
    const groups = panels.map((panel, index) => `<g transform="translate(${offsets[index]})">${panel}</g>`);
    return `data:image/svg+xml,${encodeURIComponent(background.replace("</svg>", () => `${definitions}${groups.join("")}</svg>`))}`;
  };
  const [image, stackedSource] = [explorer.querySelector("img"), explorer.querySelector("source")];
  image.src = buildUrl(layouts[0]);
  if (stackedSource) stackedSource.srcset = buildUrl(layouts[1]);
  const captions = [...panels.join("").matchAll(/>([^<]+)<\/text>/g)].map((match) => match[1].trim());
  image.alt = [(image.dataset.description ??= image.alt), ...captions].join(" | ");
  for (const slider of explorer.querySelectorAll("[data-labels]")) {
    slider.previousElementSibling.value = slider.ariaValueText = JSON.parse(slider.dataset.labels)[slider.value];
  }
}

for (const script of document.querySelectorAll("script[data-payload]")) {
  const copies = [...document.querySelectorAll(`[data-explorer="${script.dataset.payload}"]`)];
  const hasTextBox = copies[0]?.matches(".word-explorer");
  let pendingPayload;

  async function update(changedCopy) {
    const payload = await (pendingPayload ??= decompress(script.textContent));
    const values = getControls(changedCopy).map((control) => control.value);
    for (const copy of copies) {
      if (copy !== changedCopy) getControls(copy).forEach((control, index) => (control.value = values[index]));
      if (hasTextBox) drawWordChart(copy, payload, values[0]);
      else showFrame(copy, payload);
    }
  }
  for (const copy of copies) copy.addEventListener("input", () => update(copy));
  if (hasTextBox) update(copies[0]);
}
