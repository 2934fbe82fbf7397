// A translation as linked phrase boxes.

const SVG = "http://www.w3.org/2000/svg";
const MARKS = { copied: "untranslated", guessed: "guessed", rescuing: "translates a word that the baseline left", sought: "the pair sought" };

const marksOf = (phrase) => Object.keys(MARKS).filter((mark) => phrase[mark]);
const boxClass = (phrase) => ["box", ...marksOf(phrase)].join(" ");
const inSourceOrder = (phrases) => phrases.toSorted((a, b) => a.source_start - b.source_start);

// The shortest runs of phrases that no link crosses. Lines can wrap between them.
function blocksOf(phrases) {
  const above = inSourceOrder(phrases);
  const blocks = [];
  let first = 0;
  let furthest = 0;
  phrases.forEach((phrase, place) => {
    furthest = Math.max(furthest, above.indexOf(phrase));
    if (furthest > place) return;
    blocks.push({ above: above.slice(first, place + 1), below: phrases.slice(first, place + 1) });
    first = place + 1;
  });
  return blocks;
}

// Links follow their boxes, whenever those get a size or change it.
const linkDrawer = new ResizeObserver((entries) => {
  for (const { target: block } of entries) {
    if (!block.isConnected) linkDrawer.unobserve(block);
    for (const { above, below, path } of block.links) {
      const frame = path.ownerSVGElement.getBoundingClientRect();
      const [from, to] = [above, below].map((box) => {
        const { left, width } = box.getBoundingClientRect();
        return (100 * (left + width / 2 - frame.left)) / (frame.width || 1);
      });
      path.setAttribute("d", `M${from} 0C${from} 0.5 ${to} 0.5 ${to} 1`);
    }
  }
});

function linkedBlock({ above, below }, drawn) {
  const lines = document.createElementNS(SVG, "svg");
  lines.setAttribute("viewBox", "0 0 100 1");
  lines.setAttribute("preserveAspectRatio", "none");
  const links = below.map((phrase) => drawn.get(phrase));
  lines.append(...links.map((parts) => parts.path));
  const rows = [above.map((phrase) => drawn.get(phrase).above), links.map((parts) => parts.below)].map((boxes) => element("div", "boxes", ...boxes));
  const block = element("div", { className: below.length > 1 ? "block reordered" : "block", links }, rows[0], lines, rows[1]);
  linkDrawer.observe(block);
  return block;
}

// Where the two languages run opposite ways every link would cross, so numbers stand in for them.
function numberedRows(system, phrases, drawn) {
  const above = inSourceOrder(phrases);
  for (const [phrase, parts] of drawn) parts.above.dataset.number = parts.below.dataset.number = above.indexOf(phrase) + 1;
  const rows = [above.map((phrase) => drawn.get(phrase).above), phrases.map((phrase) => drawn.get(phrase).below)];
  return element("div", "numbered", ...rows.map((boxes, place) => element("div", { className: "boxes", dir: system.sides[place].dir }, ...boxes)));
}

// `choose` is called with the place of the phrase that the reader picks.
function diagram(system, phrases, choose) {
  const drawn = new Map();
  const [source, target] = system.sides;
  const whole = element("div", { className: "diagram", dir: target.dir });
  const forward = target.dir === "rtl" ? -1 : 1;
  const steps = { ArrowLeft: -forward, ArrowUp: -1, ArrowRight: forward, ArrowDown: 1 };
  let current = 0;
  whole.mark = (className, place) => {
    for (const [phrase, parts] of drawn) Object.values(parts).forEach((part) => part.classList.toggle(className, phrase === phrases[place]));
  };
  function walkTo(place) {
    const phrase = phrases[(current = Math.max(0, Math.min(phrases.length - 1, place)))];
    const said = [spelled(phrase.source, source), spelled(phrase.target, target), ...marksOf(phrase).map((mark) => MARKS[mark])];
    whole.ariaLabel = `${system.name}, phrase ${current + 1} of ${phrases.length}: ${said.join(", ")}`;
    whole.mark("active", current);
  }
  phrases.forEach((phrase, place) => {
    const [above, below] = SIDES.map((name, side) => {
      const box = phraseView(phrase[name], system.sides[side], boxClass(phrase));
      box.addEventListener("pointerenter", () => whole.mark("active", place));
      box.addEventListener("click", () => (walkTo(place), choose?.(place)));
      return box;
    });
    drawn.set(phrase, { above, below, path: document.createElementNS(SVG, "path") });
  });
  if (!phrases.length) return whole;
  if (source.dir === target.dir) whole.append(...blocksOf(phrases).map((block) => linkedBlock(block, drawn)));
  else whole.append(numberedRows(system, phrases, drawn));
  if (!choose) return whole;
  Object.assign(whole, { tabIndex: 0, role: "group", ariaLabel: `${system.name}: ${counted(phrases.length, "phrase")}` });
  whole.addEventListener("focus", () => walkTo(current));
  for (const leaving of ["blur", "pointerleave"]) whole.addEventListener(leaving, () => whole.mark("active", -1));
  whole.addEventListener("keydown", (event) => {
    if (event.key === "Enter") choose(current);
    else if (event.key in steps && !event.altKey) walkTo(current + steps[event.key]);
    else return;
    event.preventDefault();
  });
  return whole;
}
