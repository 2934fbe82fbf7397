// What the single file knows of a system: the pairs that it used, with their best rivals.
// served.js answers the same questions from the whole system. Queries mean what they do in report/query.py.

function fitting(pattern) {
  const escaped = (part) => part.replaceAll("\\*", "*").replace(/[^\p{L}\p{N}]/gu, (c) => `\\u{${c.codePointAt(0).toString(16)}}`);
  const whole = new RegExp(`^${caseless(pattern).split(/(?<!\\)\*+/).map(escaped).join(".*")}$`, "u");
  return remembered((text) => whole.test(caseless(text)));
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

// The pairs whose phrase is the query, then those that hold it.
function matching(system, pairs, query, target) {
  const terms = query.normalize().split(/\s+/).filter(Boolean).map(termMatcher);
  const endFrom = (pieces, start) => terms.reduce((place, term) => term(pieces, place), start);
  const [equal, holding] = [[], []];
  for (const pair of pairs) {
    const pieces = piecesOf(target ? pair.target : pair.source, system.sides[Number(target)]);
    if (endFrom(pieces, 0) === pieces.length) equal.push(pair);
    else if (pieces.some((_, start) => endFrom(pieces, start) >= 0)) holding.push(pair);
  }
  return [...equal, ...holding];
}

const excerptOf = remembered(async (system) => {
  const excerpt = await unpack(system.excerpt);
  return excerpt && { ...excerpt, entryOfRow: new Map(Array.from(excerpt.rows, (row, entry) => [row, entry])) };
});

function figuresOf({ costs, extractions }, names, entry) {
  const scores = names.map((name, n) => [name, Math.exp(-costs[entry * names.length + n] / 100)]);
  return { scores: Object.fromEntries(scores), extractions: extractions?.[entry] };
}

function described(pair, excerpt) {
  const entry = excerpt?.entryOfRow.get(pair.row);
  if (entry === undefined) return pair;
  const { source, target, links } = excerpt;
  const example = links && {
    source: tokensOf(source, entry),
    target: tokensOf(target, entry),
    source_start: source.at[entry],
    target_start: target.at[entry],
    links: Array.from(rowOf(links, links.source, entry), (from, n) => [from, rowOf(links, links.target, entry)[n]]),
    cuts: [source, target].map((side) => [side.cutBefore[entry], side.cutAfter[entry]]),
  };
  return { ...pair, ...figuresOf(excerpt, excerpt.scoreNames, entry), example, entry };
}

const knowledge = {
  async search(system, query, target, first, count) {
    const [used, excerpt] = await Promise.all([usedPairs(system), excerptOf(system)]);
    const found = matching(system, used.values(), query, target);
    return { total: found.length, pairs: found.slice(first, first + count).map((pair) => described(pair, excerpt)) };
  },

  async rivals(system, phrase) {
    const [used, excerpt] = await Promise.all([usedPairs(system), excerptOf(system)]);
    const same = [...used.values()].filter((pair) => pair.source.join(" ") === phrase.source.join(" "));
    const pairs = same.map((pair) => described(pair, excerpt));
    const group = excerpt?.groups[pairs.find((pair) => pair.scores)?.entry];
    if (group === undefined) return { total: null, pairs };
    const { rivals, scoreNames, totals } = excerpt;
    for (let rival = rivals.starts[group]; rival < rivals.starts[group + 1]; rival++) {
      pairs.push({ source: phrase.source, target: tokensOf(rivals.target, rival), ...figuresOf(rivals, scoreNames, rival) });
    }
    return { total: totals[group], pairs };
  },

  explains: (system, sentence) => Boolean(system.explained?.sentences.includes(sentence)),

  async explanation(system, sentence) {
    return (await unpack(system.explained.explanations))[system.explained.sentences.indexOf(sentence)];
  },

  async tree(system, target, word) {
    const trees = await unpack(system.trees[Number(target)]);
    const morphs = (tree) => morphsOf(tree).length * /^[\p{L}\p{M}]+$/u.test(tree[0]);
    if (!word) return { tree: trees.reduce((best, tree) => (morphs(tree) > morphs(best) ? tree : best)) };
    const similar = trees.filter(([text]) => caseless(text).startsWith(caseless(word)));
    const tree = similar.find(([text]) => text === word) ?? similar.find(([text]) => caseless(text) === caseless(word));
    return { tree, similar: similar.map(([text]) => text) };
  },
};
