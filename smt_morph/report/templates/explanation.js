// The views of an explanation: a part of what `phrases explain --json` prints.

const SMALLEST_SHARE = 0.005;
const GUESSED = "This translation was guessed for the word, not taken from the phrase table.";
const GUESSERS = {
  morphs: "from its morphs",
  letters: "letter by letter",
  neighbours: "from a known word that is spelt much like it",
  relatives: "from words that share its stem or its beginning",
  loans: "as a loan",
};

const explainedPhrases = (phrases) => phrases.map((phrase) => ({ ...phrase, source_start: phrase.start, copied: phrase.kind === "copied", guessed: phrase.kind === "guessed" }));
const total = (shares) => Object.values(shares).reduce((sum, share) => sum + share, 0);
const heading = (text) => element("h4", "", text);

// Each feature's share as a bar from a common zero, the largest first.
function shareBars(shares, titles, title) {
  const listed = Object.entries(shares).filter(([, share]) => Math.abs(share) >= SMALLEST_SHARE).sort(([, a], [, b]) => Math.abs(b) - Math.abs(a));
  const values = listed.map(([, share]) => share);
  const [low, high] = [Math.min(0, ...values), Math.max(0, ...values)];
  const rows = listed.map(([feature, share]) => {
    const bar = element("span", share < 0 ? "share below" : "share");
    Object.assign(bar.style, { marginLeft: `${(100 * (Math.min(share, 0) - low)) / (high - low)}%`, width: `${(100 * Math.abs(share)) / (high - low)}%` });
    return element("tr", "", element("td", { title: feature }, titles[feature]), figure(signed(share)), element("td", "bar-cell", bar));
  });
  const sum = element("tr", "sum", element("td", "", "sum"), figure(signed(total(shares))), element("td", ""));
  return table(["feature"], [title, ""], element("tbody", "", ...rows, sum));
}

function originsView(system, phrase) {
  const side = (text, place) => phraseView((text || "–").split(" "), { ...system.sides[place], morphs: true });
  const part = (pair) => element("span", "box", ...joined(pair.map(side), " → "));
  const items = phrase.origins.map(({ guesser, parts }) => element("li", "", `${GUESSERS[guesser] ?? guesser}: `, ...joined(parts.map(part), " ")));
  return [element("p", "", GUESSED), element("ul", "origins", ...items)];
}

function rivalTable(system, phrase, titles) {
  const row = ({ target, kind }, traits, ...cells) => element("tr", traits, element("td", "", phraseView(target, system.sides[1]), kind === "table" ? "" : element("small", "kind", kind)), ...cells);
  const rivals = phrase.rivals.map((rival) => {
    const decided = rival.decided_by ? `${titles[rival.decided_by]} (${signed(-rival.differences[rival.decided_by])})` : "";
    return row(rival, "", element("td", "", decided), figure(signed(-rival.margin)));
  });
  const own = row(phrase, { className: "chosen", ariaCurrent: "true" }, element("td", "", "chosen"), figure(""));
  return table(["in this place", "loses most on"], ["score"], element("tbody", "", own, ...rivals));
}

function whyThis(system, explanation) {
  const { phrases, contributions, titles } = explanation;
  const features = Object.keys(contributions).filter((feature) => phrases.some((phrase) => Math.abs(phrase.contributions[feature]) >= SMALLEST_SHARE));
  const shares = (of) => [...features.map((feature) => figure(signed(of[feature] ?? 0))), figure(signed(total(of)))];
  const rows = phrases.map((phrase) => {
    const pair = SIDES.map((name, place) => element("div", place ? "" : "faint", phraseView(phrase[name], system.sides[place])));
    const [rival] = phrase.rivals;
    const beaten = rival ? [phraseView(rival.target, system.sides[1]), element("div", "faint", `${signed(-rival.margin)}, ${titles[rival.decided_by]}`)] : [];
    return element("tr", "", element("th", { scope: "row" }, ...pair), element("td", "", ...beaten), ...shares(phrase.contributions));
  });
  const sum = element("tr", "sum", element("th", { scope: "row" }, "sentence"), element("td", ""), ...shares(contributions));
  return [
    heading("Why this?"),
    table(["phrase", "best rival"], [...features.map((feature) => titles[feature]), "sum"], element("tbody", "", ...rows, sum)),
    note("Each feature's weighted share of the score. The search looks for the highest sum. Under a rival: how the score would change with it, and the feature on which it loses most."),
  ];
}

function whyNot(system, { reference, titles }, wanted) {
  const listed = (label, tokens, side) => (tokens.length ? element("p", "", label, ...joined(tokens.map((token) => phraseView([token], side, "box")), " ")) : "");
  const [source, target] = system.sides;
  const scored = reference.score !== null && reference.cause !== "same";
  const gains = Object.fromEntries(Object.entries(reference.differences).map(([feature, lead]) => [feature, -lead]));
  return [
    heading(`Why not ${wanted}?`),
    element("p", `verdict ${reference.cause}`, reference.summary),
    listed("No phrase gives: ", reference.missing, { ...target, morphs: false }),
    listed("With no translation in it: ", reference.unmatched, source),
    scored ? diagram(system, explainedPhrases(reference.phrases)) : "",
    scored ? shareBars(gains, titles, "difference") : "",
  ];
}
