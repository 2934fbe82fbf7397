// The embedded data, unpacked when first needed. report/inspector.py writes it.

const manifest = JSON.parse(byId("manifest").textContent);
const ARRAYS = { uint8: Uint8Array, uint16: Uint16Array, uint32: Uint32Array, float32: Float32Array };

// The script starts before the later blobs are parsed, so that a large page opens quickly.
const parsed = new Promise((resolve) => {
  if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", resolve);
  else resolve();
});

async function inflate({ blob, type }) {
  if (!byId(`blob-${blob}`)?.nextSibling) await parsed;
  const letters = atob(byId(`blob-${blob}`).content.textContent);
  const bytes = new Uint8Array(letters.length).map((_, place) => letters.charCodeAt(place));
  const content = new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")));
  if (type === "json") return content.json();
  const [planes, width] = [new Uint8Array(await content.arrayBuffer()), ARRAYS[type].BYTES_PER_ELEMENT];
  const count = planes.length / width;
  return new ARRAYS[type](planes.map((_, place) => planes[(place % width) * count + Math.floor(place / width)]).buffer);
}

function remembered(compute) {
  const known = new Map();
  return (key) => (known.has(key) ? known : known.set(key, compute(key))).get(key);
}

function startsOf(lengths) {
  const starts = new Uint32Array(lengths.length + 1);
  lengths.forEach((length, row) => (starts[row + 1] = starts[row] + length));
  return starts;
}

// A part of the manifest with its blobs in place. Whatever has `lengths` also gets `starts`.
const unpack = remembered(async (part) => {
  if (typeof part !== "object" || part === null || Array.isArray(part)) return part;
  if ("blob" in part) return inflate(part);
  const whole = Object.fromEntries(await Promise.all(Object.entries(part).map(async ([key, value]) => [key, await unpack(value)])));
  return whole.lengths ? { ...whole, starts: startsOf(whole.lengths) } : whole;
});

const rowOf = (ragged, values, row) => values.subarray(ragged.starts[row], ragged.starts[row + 1]);
const tokensOf = (text, row) => Array.from(rowOf(text, text.tokens, row), (token) => text.words[token]);
const pairKey = (pair) => `${pair.source.join(" ")}\t${pair.target.join(" ")}`;

// A translated sentence's phrases, in target order. `words` are the source words that one touches.
function phrasesOf(system, output, sentence) {
  const { trace } = output;
  if (!trace) return [];
  const [source, target] = [output.source, output.target].map((text) => tokensOf(text, sentence));
  const wordAt = startsOf(piecesOf(source, system.sides[0]).map((piece) => piece.endsWord));
  const phrases = [];
  for (let row = trace.starts[sentence], done = 0; row < trace.starts[sentence + 1]; row++) {
    const [start, end] = [trace.sourceStart[row], trace.sourceStart[row] + trace.sourceLength[row]];
    phrases.push({
      row,
      source_start: start,
      source: source.slice(start, end),
      target: target.slice(done, (done += trace.targetLength[row])),
      words: [...wordAt.subarray(start, end)],
      copied: Boolean(trace.copied[row]),
      guessed: Boolean(trace.guessed[row]),
    });
  }
  return phrases;
}

const translationOf = (system, output, sentence) => output.lines?.[sentence] ?? spelled(tokensOf(output.target, sentence), system.sides[1]).trim();

// By `pairKey`, the pairs that a system used on the test set, the most used first.
const usedPairs = remembered(async (system) => {
  const output = await unpack(system.output);
  const pairs = new Map();
  for (const sentence of output?.trace?.lengths.keys() ?? []) {
    for (const phrase of phrasesOf(system, output, sentence)) {
      const key = pairKey(phrase);
      if (!pairs.has(key)) pairs.set(key, { ...phrase, sentences: new Set() });
      pairs.get(key).sentences.add(sentence);
    }
  }
  return new Map([...pairs].sort(([, a], [, b]) => b.sentences.size - a.sentences.size));
});

for (const direction of manifest.directions) {
  for (const system of direction.systems) {
    system.direction = direction.id;
    system.sides = direction.sides.map((side, place) => ({ ...side, morphs: system.morphs[place] }));
  }
}
