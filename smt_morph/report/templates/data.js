// The embedded data, unpacked when first needed. Text reaches the page only as text nodes.

const byId = (id) => document.getElementById(id);
const manifest = JSON.parse(byId("manifest").textContent);
const LABEL = /^(.+)\/(PRE|STM|SUF)(\+?)$/;
const ARRAYS = { uint8: Uint8Array, uint16: Uint16Array, uint32: Uint32Array, float32: Float32Array };

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

function setOptions(select, names, preferred) {
  const chosen = names.includes(select.value) ? select.value : preferred;
  select.replaceChildren(...names.map((name) => new Option(name, name, false, name === chosen)));
}

// Calls `load` on each change in a form and `show` with its result, unless a later change came first.
function whenChanged(form, load, show) {
  let latest = 0;
  async function update() {
    const own = ++latest;
    form.setAttribute("aria-busy", "true");
    const loaded = await load();
    if (own !== latest) return;
    show(loaded);
    form.removeAttribute("aria-busy");
  }
  form.addEventListener("input", update);
  form.addEventListener("submit", (event) => event.preventDefault());
  return update;
}

function whenSeen(section, action) {
  const observer = new IntersectionObserver((entries) => {
    if (!entries.some((entry) => entry.isIntersecting)) return;
    observer.disconnect();
    action();
  }, { rootMargin: "600px" });
  observer.observe(section);
}

async function inflate({ blob, type }) {
  const bytes = Uint8Array.from(atob(byId(`blob-${blob}`).textContent), (c) => c.charCodeAt(0));
  const content = new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")));
  return type === "json" ? content.json() : new ARRAYS[type](await content.arrayBuffer());
}

function startsOf(lengths) {
  const starts = new Uint32Array(lengths.length + 1);
  lengths.forEach((length, row) => (starts[row + 1] = starts[row] + length));
  return starts;
}

const unpacked = new Map();

// A part of the manifest with its blobs in place. Whatever has `lengths` also gets `starts`.
function unpack(part) {
  if (typeof part !== "object" || part === null || Array.isArray(part)) return part;
  if (!unpacked.has(part)) unpacked.set(part, "blob" in part ? inflate(part) : unpackFields(part));
  return unpacked.get(part);
}

async function unpackFields(part) {
  const fields = await Promise.all(Object.entries(part).map(async ([key, value]) => [key, await unpack(value)]));
  const whole = Object.fromEntries(fields);
  return whole.lengths ? { ...whole, starts: startsOf(whole.lengths) } : whole;
}

// A sentence's words or morphs. A word has no category.
function piecesOf(text, sentence) {
  return Array.from(text.tokens.subarray(text.starts[sentence], text.starts[sentence + 1]), (token) => {
    const word = text.words[token];
    const [, morph = word, category = "", plus] = (text.morphs && word.match(LABEL)) || [];
    return { text: morph, category, endsWord: !plus };
  });
}

const spelled = (pieces) => pieces.map((piece) => piece.text + (piece.endsWord ? " " : "")).join("").trim();
const labelOf = (piece) => piece.category ? `${piece.text}/${piece.category}${piece.endsWord ? "" : "+"}` : piece.text;

function pieceNodes(pieces) {
  return pieces.flatMap((piece, place) => {
    const space = piece.endsWord && place + 1 < pieces.length ? " " : "";
    if (!piece.category) return [piece.text, space];
    const morph = element("span", `morph ${piece.category}`, piece.text, piece.endsWord ? "" : element("sup", "", "+"));
    morph.title = labelOf(piece);
    return [morph, space];
  });
}

// The phrases of a translated sentence, in target order.
function phrasesOf(system, sentence) {
  const { trace } = system;
  const source = piecesOf(system.source, sentence);
  const target = piecesOf(system.target, sentence);
  const phrases = [];
  for (let row = trace.starts[sentence], written = 0; row < trace.starts[sentence + 1]; row++) {
    const start = trace.sourceStart[row];
    phrases.push({
      row,
      start,
      source: source.slice(start, start + trace.sourceLength[row]),
      target: target.slice(written, (written += trace.targetLength[row])),
      copied: Boolean(trace.copied[row]),
    });
  }
  return phrases;
}

const chosenDirection = () => manifest.directions.find((direction) => direction.name === byId("direction").value);
const systemNamed = (name) => chosenDirection().systems.find((system) => system.name === name);

function offerSystems() {
  const names = chosenDirection().systems.map((system) => system.name);
  setOptions(byId("system"), names, manifest.system);
  setOptions(byId("baseline"), names, manifest.baseline);
  setOptions(byId("searched"), names, manifest.system);
}

setOptions(byId("direction"), manifest.directions.map((direction) => direction.name));
offerSystems();
byId("direction").addEventListener("input", offerSystems);
