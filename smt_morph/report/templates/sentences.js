// The test sentences as each system translated them, with filters.

const SENTENCES_A_PAGE = 5;
const LIST_KEYS = ["direction", "system", "baseline", "filter", "containing", "every", "uses", "page", "sentence"];

// Each filter's test of a sentence, and its order if that is not the test set's.
function filtersOf({ system, ours, theirs }) {
  const gain = (n) => ours.scores[n] - theirs.scores[n];
  return {
    all: [() => true],
    inner: [(n) => ours.splitsWord?.[n]],
    untranslated: [(n) => ours.untranslated?.[n]],
    guessed: [(n) => ours.trace && rowOf(ours.trace, ours.trace.guessed, n).includes(1)],
    rescued: [(n) => ours.trace && theirs.untranslated?.[n] && !ours.untranslated[n]],
    wins: [(n) => gain(n) > 0, (a, b) => gain(b) - gain(a)],
    losses: [(n) => gain(n) < 0, (a, b) => gain(a) - gain(b)],
    explained: [(n) => knowledge.explains(system, n)],
  };
}

function whyNoSentence(filter, { system, baseline, ours, theirs }) {
  const [own, other] = [system.name, baseline.name];
  if (["rescued", "wins", "losses"].includes(filter) && system === baseline) return `This filter compares two systems, but ${own} is also the baseline.`;
  if (filter === "wins") return `${own} beats ${other} on no sentence.`;
  if (filter === "losses") return `${own} loses to ${other} on no sentence.`;
  if (!ours.trace) return `${own} is a file of translations, so its phrases are not known.`;
  if (filter === "explained") return `This page holds no explanations for ${own}; “smt-morph serve” explains any sentence.`;
  if (filter === "inner" && !system.morphs.includes(true)) return `${own} translates whole words, so no phrase boundary can fall inside one.`;
  if (filter === "inner") return `No phrase boundary of ${own} fell inside a word.`;
  if (filter === "guessed") return `${own} guessed no word; only a morph-aware system guesses.`;
  if (filter === "untranslated") return `${own} left no word untranslated.`;
  if (!theirs.trace) return `${other} is a file of translations, so its untranslated words are not known.`;
  return theirs.untranslated.includes(1) ? `Wherever ${other} left a word untranslated, so did ${own}.` : `${other} left no word untranslated.`;
}

const searchedLines = remembered(async (system) => {
  const output = await unpack(system.output);
  return Array.from(output.scores, (_, n) => caseless(translationOf(system, output, n)));
});

// The numbers of the sentences to list, or else the reason that there are none.
async function chooseSentences(loaded) {
  const { source, reference, system, listed } = loaded;
  const [keep, order] = filtersOf(loaded)[chosen("filter")];
  let sentences = [...source.keys()].filter(keep).sort(order ?? (() => 0));
  if (!sentences.length) return [sentences, [whyNoSentence(chosen("filter"), loaded)]];
  const none = `None of these ${counted(sentences.length, "sentence")}`;
  if (chosen("uses")) {
    const using = (await usedPairs(system)).get(chosen("uses"))?.sentences;
    sentences = sentences.filter((n) => using?.has(n));
    if (!sentences.length) return [sentences, [`${none} uses that pair.`]];
  }
  const wanted = caseless(chosen("containing").trim());
  if (wanted) {
    const translations = await Promise.all(listed.map(searchedLines));
    sentences = sentences.filter((n) => [caseless(source[n]), caseless(reference[n]), ...translations.map((lines) => lines[n])].some((line) => line.includes(wanted)));
  }
  return [sentences, [`${none} contains `, quoted(chosen("containing").trim()), "."]];
}

function markedPhrases(shown, output, n, { system, baseline, theirs }) {
  const left = new Set(phrasesOf(baseline, theirs, n).flatMap((phrase) => (phrase.copied ? phrase.words : [])));
  const phrases = phrasesOf(shown, output, n);
  for (const phrase of phrases) if (phrase.copied) phrase.words.forEach((word) => left.delete(word));
  return phrases.map((phrase) => ({
    ...phrase,
    rescuing: phrase.words.some((word) => left.has(word)),
    sought: shown === system && pairKey(phrase) === chosen("uses"),
  }));
}

function sentenceView(n, loaded) {
  const { source, reference, listed, outputs, system } = loaded;
  const line = (label, side, text) => element("div", "line", element("div", "", label), written("div", "words", side, text));
  const translations = listed.map((shown, place) =>
    outputView({
      key: `${n + 1}:${shown.name}`,
      system: shown,
      score: `chrF ${outputs[place].scores[n].toFixed(1)}`,
      translation: translationOf(shown, outputs[place], n),
      phrases: markedPhrases(shown, outputs[place], n, loaded),
      explain: knowledge.explains(shown, n) && (() => knowledge.explanation(shown, n)),
      wanted: "the reference",
    }),
  );
  const here = { direction: chosen("direction"), page: "", sentence: n + 1 };
  const title = element("h3", "", link(here, `#sentence-${n + 1}`, `Sentence ${n + 1}`));
  const texts = [line("source", system.sides[0], source[n]), line("reference", system.sides[1], reference[n])];
  return element("article", { className: "sentence", id: `sentence-${n + 1}` }, title, ...texts, ...translations);
}

function soughtPair(system) {
  const sides = chosen("uses").split("\t").slice(0, 2).map((tokens, place) => phraseView(tokens.split(" "), system.sides[place]));
  return note(`Sentences in which ${system.name} used `, ...joined(sides, " → "), ". ", link({ uses: "" }, "#sentences", "Show all sentences"));
}

const showSentencePagers = pagers(byId("sentences"), "page");

outputLists.push(view(byId("sentence-list"), LIST_KEYS, async () => {
  const direction = chosenDirection();
  const [system, baseline] = ["system", "baseline"].map(chosen).map(systemNamed);
  const listed = chosen("every") ? direction.systems : [...new Set([baseline, system])];
  const parts = [direction.source, direction.reference, ...[system, baseline, ...listed].map((one) => one.output)];
  const [source, reference, ours, theirs, ...outputs] = await Promise.all(parts.map(unpack));
  const loaded = { source, reference, system, baseline, ours, theirs, listed, outputs };
  const [sentences, reason] = await chooseSentences(loaded);
  return () => {
    const place = sentences.indexOf(Number(chosen("sentence")) - 1);
    const page = place < 0 ? pageNumber("page", SENTENCES_A_PAGE, sentences.length) : Math.floor(place / SENTENCES_A_PAGE) + 1;
    const shown = sentences.slice((page - 1) * SENTENCES_A_PAGE, page * SENTENCES_A_PAGE);
    byId("sentence-list").replaceChildren(
      chosen("uses") ? soughtPair(system) : "",
      chosen("sentence") && place < 0 ? note(`Sentence ${chosen("sentence")} is not in this list.`) : "",
      ...(shown.length ? shown.map((n) => sentenceView(n, loaded)) : [element("p", { className: "reason", role: "status" }, ...reason)]),
    );
    showSentencePagers(page, SENTENCES_A_PAGE, sentences.length);
  };
}));
