// One system's translation of a sentence, and the panel under it that answers questions.
// The address names the open panel as QUESTION:OUTPUT, where a number asks about that phrase.

const MOST_RIVALS = 6;
const PANEL_SHOWN = 240;
const outputLists = [];

// `explain` fetches the explanation, if there is one; `wanted` names the reference, if it is to be asked about.
function outputView(output) {
  const { key, system, score, translation, phrases, explain, wanted } = output;
  async function toggle(question) {
    await go({ open: chosen("open") === `${question}:${key}` ? "" : `${question}:${key}` });
    // Just far enough to show the start of the panel, and never past what was clicked.
    const [panel, asked] = [byId("panel"), boxes.querySelector(".chosen") ?? boxes].map((part) => part?.getBoundingClientRect());
    if (panel) scrollBy(0, Math.max(0, Math.min(panel.top + PANEL_SHOWN - innerHeight, asked.top - 10)));
  }
  const button = (question, text) => element("button", { type: "button", className: "question", value: question, ariaExpanded: "false", onclick: () => toggle(question) }, text);
  const boxes = diagram(system, phrases, (place) => toggle(place + 1));
  const questions = explain && wanted && phrases.length ? [button("why", "Why this?"), button("not", `Why not ${wanted}?`)] : [];
  const label = element("div", "", element("b", "", element("bdi", "", system.name)), score);
  const body = element("div", "", written("div", "words", system.sides[1], translation), boxes, element("div", "questions", ...questions));
  return element("div", { className: "line output", output: { ...output, boxes } }, label, body);
}

function tablePart(system, phrase, { total: size, pairs }, used) {
  const own = pairs.find((pair) => pairKey(pair) === pairKey(phrase));
  const chance = (pair) => pair.scores?.["p(e|f)"] ?? 0;
  const listed = pairs.toSorted((a, b) => chance(b) - chance(a)).filter((pair, place) => place < MOST_RIVALS || pair === own);
  const search = { searched: system.name, side: "", query: phrase.source.join(" ").replaceAll("*", "\\*") };
  const title = size === null ? "Its translations on the test set" : `In the phrase table: ${counted(size, "translation")}`;
  return [
    listed.length ? element("div", "wide", heading(title), pairTable(system, listed, used, { marked: phrase }), note(link(search, "#phrase-search", "Search for this phrase"))) : "",
    own?.example ? element("div", "wide", heading("Where from? A place in the training text"), ...exampleLines(system, own), alignmentGrid(system, own)) : "",
  ];
}

async function phrasePanel({ system, phrases, explain }, place) {
  const phrase = phrases[place];
  const [explanation, rivals, used] = await Promise.all([explain && explain(), system.searchable && knowledge.rivals(system, phrase), usedPairs(system)]);
  const same = (other) => other && pairKey(other) === pairKey(phrase);
  const explained = explanation && [explanation.phrases[place], ...explanation.phrases].find(same);
  const pair = SIDES.map((name, side) => phraseView(phrase[name], system.sides[side]));
  const parts = [element("h4", "wide", ...joined(pair, " → "))];
  if (phrase.copied) parts.push(element("p", "wide", "Left untranslated: the word was copied."));
  if (explained?.kind === "guessed") parts.push(element("div", "wide", heading("Where from?"), ...originsView(system, explained)));
  else if (phrase.guessed) parts.push(element("p", "wide", GUESSED));
  if (explained) {
    parts.push(element("div", "", heading("Its share of the score"), shareBars(explained.contributions, explanation.titles, "share")));
    parts.push(element("div", "", heading("Its rivals"), explained.rivals.length ? rivalTable(system, explained, explanation.titles) : note("Nothing else translates this phrase.")));
  }
  if (rivals) parts.push(...tablePart(system, phrase, rivals, used));
  if (!explanation) parts.push(element("p", "note wide", "This page does not explain this sentence's score; “smt-morph serve” explains every sentence."));
  return parts;
}

async function sentencePanel({ system, phrases, explain, wanted }, question) {
  const explanation = await explain();
  const differs = String(explanation.phrases.map(pairKey)) !== String(phrases.map(pairKey));
  const again = differs ? note("Translated again, the sentence came out with other phrases: ", written("span", "", system.sides[1], explanation.translation)) : "";
  return [element("div", "wide", again, ...(question === "why" ? whyThis(system, explanation) : whyNot(system, explanation, wanted)))];
}

function watchPanel(keys) {
  view(byId("panel-state"), [...keys, "open"], async () => {
    await Promise.all(outputLists.map((update) => update()));
    const [, question, key] = chosen("open").match(/^(\w+):(.*)$/s) ?? [];
    const lines = [...document.querySelectorAll(".output")];
    const line = lines.find(({ output }) => output.key === key);
    const place = Number(question) - 1;
    const askable = line?.querySelector(`.question[value="${question}"]`) || line?.output.phrases[place];
    const content = askable && (await (place >= 0 ? phrasePanel(line.output, place) : sentencePanel(line.output, question)).catch((error) => [element("p", "caution wide", error.message)]));
    return () => {
      // Closing a panel above must not move the one that opens.
      const top = line?.getBoundingClientRect().top;
      byId("panel")?.remove();
      for (const other of lines) {
        other.output.boxes.mark("chosen", other === line ? place : -1);
        other.querySelectorAll(".question").forEach((button) => (button.ariaExpanded = String(other === line && button.value === question)));
      }
      if (!content) return;
      const close = () => (line.output.boxes.focus({ preventScroll: true }), go({ open: "" }));
      const closer = element("button", { type: "button", className: "close", ariaLabel: "Close", onclick: close }, "×");
      line.append(element("aside", { id: "panel", className: "panel", ariaLabel: "Details" }, closer, ...content));
      scrollBy(0, line.getBoundingClientRect().top - top);
    };
  });
  addEventListener("keydown", (event) => event.key === "Escape" && byId("panel")?.querySelector(".close").click());
}
