// A sentence of the reader's own, translated and explained by the server.

const TYPED_KEYS = ["direction", "system", "text", "wanted"];

outputLists.push(view(byId("typed"), TYPED_KEYS, async () => {
  const [system, text, wanted] = [systemNamed(chosen("system")), chosen("text"), chosen("wanted").trim()];
  ["text", "wanted"].forEach((id, place) => Object.assign(byId(id), { dir: system.sides[place].dir, lang: system.sides[place].lang }));
  if (!text.trim()) return () => byId("typed").replaceChildren();
  const explanation = await ask("explain", system, { text, reference: wanted });
  const shown = outputView({
    key: "typed",
    system,
    score: `score ${signed(explanation.score)}`,
    translation: explanation.translation,
    phrases: explainedPhrases(explanation.phrases),
    explain: async () => explanation,
  });
  const answers = [...(wanted ? whyNot(system, explanation, "that") : []), ...whyThis(system, explanation)];
  return () => byId("typed").replaceChildren(shown, element("div", "answers", ...answers));
}));
