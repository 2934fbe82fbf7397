// Phrase pairs as a table, each with its scores, its sentences and a training example.

const probability = (p) => (p === undefined ? "–" : p < 0.001 ? p.toExponential(1) : p.toPrecision(2));
const SIDES = ["source", "target"];
const CONTEXT_TOKENS = 6;

// An example's tokens on one side, cut to whole words around the phrase.
function contextOf(pair, place, side) {
  const [name, { example }] = [SIDES[place], pair];
  const pieces = piecesOf(example[name], side);
  const [start, end] = [example[`${name}_start`], example[`${name}_start`] + pair[name].length];
  let [first, last] = [Math.max(0, start - CONTEXT_TOKENS), Math.min(pieces.length, end + CONTEXT_TOKENS)];
  while (first > 0 && !pieces[first - 1].endsWord) first--;
  while (last < pieces.length && !pieces[last - 1].endsWord) last++;
  if (last === pieces.length - 1) last++;
  const [before, after] = example.cuts?.[place] ?? [];
  return { tokens: example[name], first, start, end, last, cutBefore: before || first > 0, cutAfter: after || last < pieces.length };
}

function exampleLines(system, pair) {
  return system.sides.map((side, place) => {
    const { tokens, first, start, end, last, cutBefore, cutAfter } = contextOf(pair, place, side);
    const [before, phrase, after] = [[first, start], [start, end], [end, last]].map((span) => spelled(tokens.slice(...span), side));
    const rest = ((phrase.endsWith(" ") ? " " : "") + after).trimEnd();
    return written("div", "context", side, cutBefore ? "… " : "", before, element("mark", "", phrase.trimEnd()), rest, cutAfter ? " …" : "");
  });
}

function alignmentGrid(system, pair) {
  const [source, target] = system.sides.map((side, place) => contextOf(pair, place, side));
  const places = ({ first, last }) => Array.from({ length: last - first }, (_, n) => first + n);
  const inside = ({ start, end }, place) => start <= place && place < end;
  const heading = (context, place, side, scope) => element("th", { scope }, phraseView([context.tokens[place]], side));
  const linked = new Set(pair.example.links.map(String));
  const cell = (row, column) => element("td", inside(source, row) && inside(target, column) ? "inside" : "", linked.has(`${row},${column}`) ? "■" : "");
  const rows = places(source).map((row) => element("tr", "", heading(source, row, system.sides[0], "row"), ...places(target).map((column) => cell(row, column))));
  const header = element("tr", "", element("td", ""), ...places(target).map((column) => heading(target, column, system.sides[1], "col")));
  const grid = element("table", { className: "alignment", dir: system.sides[1].dir, ariaLabel: "Word alignment" }, element("thead", "", header), element("tbody", "", ...rows));
  return element("div", "scroll", grid);
}

function exampleRow(system, pair, colSpan) {
  const folded = element("details", "", element("summary", "", "alignment"));
  folded.addEventListener("toggle", () => folded.append(alignmentGrid(system, pair)), { once: true });
  return element("tr", "example", element("td", { colSpan }, ...exampleLines(system, pair), folded));
}

// `marked` is the pair to stand out among the others.
function pairTable(system, pairs, used, { marked, examples } = {}) {
  const names = Object.keys(pairs.find((pair) => pair.scores)?.scores ?? {});
  const counts = pairs.some((pair) => pair.extractions);
  const figures = [...(used.size ? ["test sentences"] : []), ...(counts ? ["in training"] : []), ...names];
  const bodies = pairs.map((pair) => {
    const key = pairKey(pair);
    const uses = used.get(key)?.sentences.size;
    const toSentences = { system: system.name, filter: "", containing: "", uses: key };
    const cells = [
      ...SIDES.map((name, place) => element("td", "", phraseView(pair[name], system.sides[place], pair.copied || pair.guessed ? boxClass(pair) : undefined))),
      ...(used.size ? [figure(uses ? link(toSentences, "#sentences", uses.toLocaleString("en")) : "0")] : []),
      ...(counts ? [figure(pair.extractions?.toLocaleString("en") ?? "–")] : []),
      ...names.map((name) => figure(probability(pair.scores?.[name]))),
    ];
    const row = element("tr", marked && key === pairKey(marked) ? { className: "chosen", ariaCurrent: "true" } : "", ...cells);
    return element("tbody", "", row, examples && pair.example ? exampleRow(system, pair, cells.length) : "");
  });
  return element("div", "pairs", table(SIDES, figures, ...bodies));
}
