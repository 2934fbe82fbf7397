// Making elements. Users' text reaches the page only as text nodes and attribute values.

const byId = (id) => document.getElementById(id);
const counted = (amount, noun) => `${amount.toLocaleString("en")} ${noun}${amount === 1 ? "" : "s"}`;
const signed = (value) => (Math.abs(value) < 0.005 ? "0.00" : `${value < 0 ? "−" : "+"}${Math.abs(value).toFixed(2)}`);

// `traits` is a class name, or any of the element's properties.
function element(tag, traits, ...children) {
  const made = Object.assign(document.createElement(tag), typeof traits === "string" ? traits && { className: traits } : traits);
  made.append(...children);
  return made;
}

const note = (...children) => element("p", "note", ...children);
const quoted = (text) => element("span", "", "“", element("bdi", "", text), "”");
const figure = (...children) => element("td", "figure", ...children);
const joined = (nodes, separator) => nodes.flatMap((node, place) => (place ? [separator, node] : [node]));

function table(labels, figures, ...bodies) {
  const header = [...labels.map((name) => element("th", "", name)), ...figures.map((name) => element("th", "figure", name))];
  return element("div", { className: "scroll", tabIndex: 0 }, element("table", "", element("thead", "", element("tr", "", ...header)), ...bodies));
}

const LABEL = /^(.+)\/(PRE|STM|SUF)(\+?)$/;

// A `side` is a system's source or target: its `lang` and `dir`, and whether its tokens are `morphs`.
function piecesOf(tokens, side) {
  return tokens.map((token) => {
    const [, text = token, category = "", plus] = (side.morphs && token.match(LABEL)) || [];
    return { token, text, category, endsWord: !plus };
  });
}

const spelled = (tokens, side) => piecesOf(tokens, side).map((piece) => piece.text + (piece.endsWord ? " " : "")).join("");

// The direction is the language's: left to its first letter, one foreign word would turn the line.
const written = (tag, className, { lang, dir }, ...children) => element(tag, { className, lang, dir }, ...children);

function phraseView(tokens, side, className = "phrase") {
  const nodes = piecesOf(tokens, side).flatMap((piece, place) => {
    const space = piece.endsWord && place + 1 < tokens.length ? " " : "";
    if (!piece.category) return [piece.text, space];
    const goesOn = piece.endsWord ? "" : element("sup", "", "+");
    return [element("span", { className: `morph ${piece.category}`, title: piece.token }, piece.text, goesOn), space];
  });
  return written("span", className, side, ...nodes);
}

// Also Turkish dotted and dotless i, the Greek final sigma, and the marks written for an apostrophe.
const caseless = (text) => text.normalize().toUpperCase().toLowerCase().replaceAll("i\u0307", "i").replaceAll("ς", "σ").replace(/[’ʼ´]/g, "'");
