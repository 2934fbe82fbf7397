// Search of the phrase pairs that a system used. Queries mean what they do in report/query.py.

const MOST_PAIRS = 15;
const pairsOfSystem = new Map();

async function usedPairs(system) {
  const [output, excerpt] = await Promise.all([system.output, system.excerpt ?? null].map(unpack));
  const entryOfRow = new Map(Array.from(excerpt?.rows ?? [], (row, entry) => [row, entry]));
  const pairs = new Map();
  for (const sentence of output.source.lengths.keys()) {
    for (const phrase of phrasesOf(output, sentence)) {
      const key = [phrase.source, phrase.target].map((pieces) => pieces.map(labelOf).join(" ")).join("\n");
      if (!pairs.has(key)) pairs.set(key, { ...phrase, uses: 0, entry: entryOfRow.get(phrase.row) });
      pairs.get(key).uses++;
    }
  }
  return { excerpt, pairs: [...pairs.values()].sort((a, b) => b.uses - a.uses) };
}

function fitting(pattern) {
  const literals = pattern.split(/(?<!\\)\*+/).map((part) => part.replaceAll("\\*", "*").replace(/[^\p{L}\p{N}]/gu, (c) => `\\u{${c.codePointAt(0).toString(16)}}`));
  const whole = new RegExp(`^${literals.join(".*")}$`, "iu");
  return (text) => whole.test(text);
}

// A function from pieces and a place among them to where the term's match ends, or -1.
function termMatcher(term) {
  const [, text, category, plus] = term.match(LABEL) ?? term.match(/^(.+)()(\+)$/) ?? [];
  const [fitsWhole, fitsMorph] = [term, text ?? term].map(fitting);
  const spellsRuns = /^\**[^*]+\**$/.test(term);
  return (pieces, place) => {
    const piece = pieces[place];
    if (!piece) return -1;
    if (piece.category && text && fitsMorph(piece.text)) {
      if (piece.category === (category || piece.category) && !(plus && piece.endsWord)) return place + 1;
    }
    if (fitsWhole(piece.text)) return place + 1;
    for (let end = place + 1, spelt = piece.text; spellsRuns && end < pieces.length && !pieces[end - 1].endsWord; ) {
      spelt += pieces[end++].text;
      if (term.startsWith("*") && fitsWhole(spelt.slice(piece.text.length))) break;
      if (fitsWhole(spelt)) return end;
    }
    return -1;
  };
}

function findPairs(pairs, query, side) {
  const terms = query.normalize().split(/\s+/).filter(Boolean).map(termMatcher);
  const endFrom = (pieces, start) => terms.reduce((place, term) => term(pieces, place), start);
  const holding = pairs.filter((pair) => pair[side].some((_, start) => endFrom(pair[side], start) >= 0));
  const whole = (pair) => endFrom(pair[side], 0) === pair[side].length;
  return [...holding.filter(whole), ...holding.filter((pair) => !whole(pair))];
}

function exampleCell(contexts, entry, length) {
  const spelt = piecesOf(contexts, entry).map((piece) => piece.text + (piece.endsWord ? " " : ""));
  const take = (count) => spelt.splice(0, count).join("");
  const before = (contexts.at[entry] < manifest.contextTokens ? "" : "…") + take(contexts.at[entry]);
  const phrase = element("mark", "", take(length));
  return element("div", "", before, phrase, ...spelt, spelt.length < manifest.contextTokens ? "" : "…");
}

function pairRows(pair, excerpt) {
  const figure = (text) => element("td", "figure", text);
  const known = pair.entry !== undefined;
  const names = excerpt?.scoreNames ?? [];
  const scores = names.map((_, n) => known ? Math.exp(-excerpt.costs[pair.entry * names.length + n] / 1000) : null);
  const sides = [pair.source, pair.target].map((pieces) => element("td", "", element("span", pair.copied ? "box copied" : "", ...pieceNodes(pieces))));
  const cells = [
    ...sides,
    figure(pair.uses),
    ...(excerpt?.extractions ? [figure(known ? excerpt.extractions[pair.entry] : "–")] : []),
    ...scores.map((p) => figure(p === null ? "–" : p < 0.001 ? p.toExponential(1) : p.toPrecision(2))),
  ];
  const rows = element("tbody", "", element("tr", "", ...cells));
  if (known && excerpt.source) {
    const seen = ["source", "target"].map((side) => exampleCell(excerpt[side], pair.entry, pair[side].length));
    rows.append(element("tr", "example", Object.assign(element("td", "", ...seen), { colSpan: cells.length })));
  }
  return rows;
}

function showPairs({ excerpt, pairs }) {
  const found = findPairs(pairs, byId("query").value, byId("side").value);
  const shown = found.slice(0, MOST_PAIRS);
  const figures = ["used", ...(excerpt?.extractions ? ["in training"] : []), ...(excerpt?.scoreNames ?? [])];
  const header = element("tr", "", element("th", "", "source"), element("th", "", "target"), ...figures.map((name) => element("th", "figure", name)));
  const table = element("table", "", element("thead", "", header), ...shown.map((pair) => pairRows(pair, excerpt)));
  byId("pair-list").replaceChildren(shown.length ? table : "");
  const note = excerpt?.source ? "Under each pair is a place in the training text where it was found." : "";
  const unlisted = shown.some((pair) => pair.entry === undefined) ? " A pair without scores is not in the table: it was copied, or guessed for a rare word." : "";
  byId("pair-count").textContent = `${shown.length} of ${found.length.toLocaleString("en")} pairs, ${chosenDirection().name}. `
    + (excerpt ? note + unlisted : "This page holds no scores for this system.");
}

const search = whenChanged(byId("search-controls"), () => {
  const system = systemNamed(byId("searched").value);
  if (!pairsOfSystem.has(system)) pairsOfSystem.set(system, usedPairs(system));
  return pairsOfSystem.get(system);
}, showPairs);

function lookUp(system, phrase) {
  byId("searched").value = system;
  byId("side").value = "source";
  byId("query").value = phrase.source.map(labelOf).join(" ").replaceAll("*", "\\*");
  byId("query").focus({ preventScroll: true });
  search().then(() => byId("phrase-search").scrollIntoView());
}

byId("direction").addEventListener("input", search);
whenSeen(byId("phrase-search"), search);
