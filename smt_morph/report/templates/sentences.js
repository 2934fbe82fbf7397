// Test sentences as linked phrase boxes, with filters.

const SENTENCES_A_PAGE = 5;
const SVG = "http://www.w3.org/2000/svg";
const STEPS = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 };
let view;

async function loadView() {
  const direction = chosenDirection();
  const pair = [byId("system").value, byId("baseline").value].map(systemNamed);
  const listed = byId("every-system").checked ? direction.systems : [...new Set(pair.toReversed())];
  const [source, reference, system, baseline, ...shown] = await Promise.all(
    [direction.source, direction.reference, ...[...pair, ...listed].map((one) => one.output)].map(unpack),
  );
  const names = listed.map((one) => one.name);
  return { source, reference, system, baseline, shown, names, languages: direction.languages, first: 0 };
}

function chooseSentences({ source, reference, system, baseline, shown }) {
  const gain = (n) => system.chrf[n] - baseline.chrf[n];
  const [keep, order] = {
    all: [() => true],
    inner: [(n) => system.splitsWord[n]],
    untranslated: [(n) => system.untranslated[n]],
    rescued: [(n) => baseline.untranslated[n] && !system.untranslated[n]],
    wins: [(n) => gain(n) > 0, (a, b) => gain(b) - gain(a)],
    losses: [(n) => gain(n) < 0, (a, b) => gain(a) - gain(b)],
  }[byId("filter").value];
  const wanted = byId("containing").value.normalize().trim().toLowerCase();
  const texts = [source, reference, ...shown.map((one) => one.target)];
  const linesOf = (text) => (text.lines ??= Array.from(text.lengths, (_, n) => spelled(piecesOf(text, n)).toLowerCase()));
  const contains = (n) => !wanted || texts.some((text) => linesOf(text)[n].includes(wanted));
  return [...source.lengths.keys()].filter((n) => keep(n) && contains(n)).sort(order ?? ((a, b) => a - b));
}

// The shortest runs of phrases that no link crosses. Lines can wrap between them.
function blocksOf(phrases) {
  const inSourceOrder = phrases.toSorted((a, b) => a.start - b.start);
  const blocks = [];
  let first = 0;
  let furthest = 0;
  phrases.forEach((phrase, place) => {
    furthest = Math.max(furthest, inSourceOrder.indexOf(phrase));
    if (furthest > place) return;
    blocks.push({ above: inSourceOrder.slice(first, place + 1), below: phrases.slice(first, place + 1) });
    first = place + 1;
  });
  return blocks;
}

function drawLink({ above, below, link }) {
  const frame = link.ownerSVGElement.getBoundingClientRect();
  const [from, to] = [above, below].map((box) => {
    const { left, width } = box.getBoundingClientRect();
    return (100 * (left + width / 2 - frame.left)) / (frame.width || 1);
  });
  link.setAttribute("d", `M${from} 0C${from} 0.5 ${to} 0.5 ${to} 1`);
}

function diagram(phrases, name, links) {
  const drawn = new Map();
  const whole = element("div", "diagram");
  let current = 0;
  function highlight(phrase) {
    for (const [other, parts] of drawn) {
      Object.values(parts).forEach((part) => part.classList.toggle("active", other === phrase));
    }
  }
  function select(place) {
    current = Math.max(0, Math.min(phrases.length - 1, place));
    const { source, target, copied } = phrases[current];
    whole.ariaLabel = `${name}, phrase ${current + 1} of ${phrases.length}: ${spelled(source)}, ${copied ? "untranslated" : spelled(target)}`;
    highlight(phrases[current]);
  }
  for (const phrase of phrases) {
    const [above, below] = [phrase.source, phrase.target].map((pieces) => {
      const box = element("span", phrase.copied ? "box copied" : "box", ...pieceNodes(pieces));
      box.addEventListener("pointerenter", () => highlight(phrase));
      box.addEventListener("click", () => lookUp(name, phrase));
      return box;
    });
    drawn.set(phrase, { above, below, link: document.createElementNS(SVG, "path") });
  }
  for (const block of blocksOf(phrases)) {
    const row = (side) => element("div", "boxes", ...block[side].map((phrase) => drawn.get(phrase)[side]));
    const lines = document.createElementNS(SVG, "svg");
    lines.setAttribute("viewBox", "0 0 100 1");
    lines.setAttribute("preserveAspectRatio", "none");
    lines.append(...block.below.map((phrase) => drawn.get(phrase).link));
    whole.append(element("div", block.below.length > 1 ? "block reordered" : "block", row("above"), lines, row("below")));
  }
  links.push(...drawn.values());
  if (!phrases.length) return whole;
  Object.assign(whole, { tabIndex: 0, role: "group", ariaLabel: `${name}: ${phrases.length} phrases` });
  whole.addEventListener("focus", () => select(current));
  for (const leaving of ["blur", "pointerleave"]) whole.addEventListener(leaving, () => highlight(null));
  whole.addEventListener("keydown", (event) => {
    if (event.key === "Enter") lookUp(name, phrases[current]);
    else if (event.key in STEPS && !event.altKey) select(current + STEPS[event.key]);
    else return;
    event.preventDefault();
  });
  return whole;
}

function sentenceView(n, links) {
  const [from, to] = view.languages;
  const words = (text, lang) => Object.assign(element("div", "words", spelled(piecesOf(text, n))), { lang });
  const outputs = view.shown.map((system, place) => {
    const name = view.names[place];
    const label = element("div", "", element("b", "", name), `chrF ${system.chrf[n].toFixed(1)}`);
    const boxes = diagram(phrasesOf(system, n), name, links);
    return element("div", "line output", label, element("div", "", words(system.target, to), boxes));
  });
  return element(
    "article",
    "sentence",
    element("h3", "", `Sentence ${n + 1}`),
    element("div", "line", element("div", "", "source"), words(view.source, from)),
    element("div", "line", element("div", "", "reference"), words(view.reference, to)),
    ...outputs,
  );
}

function showPage() {
  const { first, chosen } = view;
  const page = chosen.slice(first, first + SENTENCES_A_PAGE);
  const links = [];
  byId("sentence-list").replaceChildren(...page.map((n) => sentenceView(n, links)));
  links.forEach(drawLink);
  byId("sentence-count").textContent = page.length
    ? `${first + 1}–${first + page.length} of ${chosen.length.toLocaleString("en")}`
    : "No such sentence";
  // Not `disabled`, which would throw the keyboard's focus off the button.
  byId("previous").ariaDisabled = String(first === 0);
  byId("next").ariaDisabled = String(first + page.length === chosen.length);
}

for (const [id, step] of [["previous", -SENTENCES_A_PAGE], ["next", SENTENCES_A_PAGE]]) {
  byId(id).addEventListener("click", () => {
    if (!view || byId(id).ariaDisabled === "true") return;
    view.first += step;
    showPage();
  });
}

whenChanged(byId("sentence-controls"), loadView, (loaded) => {
  view = { ...loaded, chosen: chooseSentences(loaded) };
  showPage();
})();
