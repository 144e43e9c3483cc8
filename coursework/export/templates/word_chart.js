// Evaluates a WordModel (coursework/display/explorer.py) on typed text, and draws a bar for each word.
const WORD = /[\p{L}\p{N}_][\p{L}\p{N}_\p{M}\u200c\u200d]*/gu;
const MAX_BAR_COUNT = 10;

function classifyText(model, text) {
  model.weightsByWord ??= new Map(model.vocabulary.map((word, index) => [word.toLowerCase().normalize(), model.weights[index]]));
  const scores = [...model.intercepts];
  const [votes, unknownWords] = [new Map(), new Set()];
  for (const word of text.toLowerCase().normalize().match(WORD) ?? []) {
    const weights = model.weightsByWord.get(word);
    if (!weights) {
      unknownWords.add(word);
      continue;
    }
    weights.forEach((weight, index) => (scores[index] += weight));
    votes.set(word, (votes.get(word) ?? 0) + weights[model.positiveClass] - weights[model.negativeClass]);
  }
  const probability = 1 / scores.reduce((sum, score) => sum + Math.exp(score - scores[model.positiveClass]), 0);
  return { probability, votes: [...votes], unknownCount: unknownWords.size };
}

function createElement(tag, className, ...children) {
  const element = Object.assign(document.createElement(tag), { className });
  element.append(...children);
  return element;
}

function drawWordChart(explorer, model, text) {
  const { probability, votes, unknownCount } = classifyText(model, text);
  const [negativeName, positiveName] = [model.classNames[model.negativeClass], model.classNames[model.positiveClass]];
  const strongest = votes.sort((a, b) => Math.abs(b[1]) - Math.abs(a[1])).slice(0, MAX_BAR_COUNT);
  const axisLimit = Math.max(6, ...strongest.map(([, vote]) => Math.abs(vote)));
  const rows = strongest.sort((a, b) => b[1] - a[1]).map(([word, vote]) => {
    const bar = createElement("span", vote < 0 ? "bar negative" : "bar");
    bar.style.width = `${(50 * Math.abs(vote)) / axisLimit}%`;
    const value = `${vote < 0 ? "−" : "+"}${Math.abs(vote).toFixed(2)}`;
    return createElement("div", "word-row", createElement("bdi", "", word), createElement("span", "track", bar), value);
  });
  const axis = createElement("span", "axis", createElement("span", "", `← ${negativeName}`), createElement("span", "", `${positiveName} →`));
  explorer.querySelector(".word-chart").replaceChildren(createElement("div", "word-row", "word", axis, "log odds"), ...rows);
  explorer.querySelector("output").replaceChildren(
    createElement("div", "", `P(${positiveName}) = ${probability.toFixed(3)}`),
    createElement("div", "", `unknown words: ${unknownCount}`),
  );
}
