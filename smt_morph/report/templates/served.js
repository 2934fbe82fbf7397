// What `smt-morph serve` knows of a system: all of it. embedded.js answers the same questions.

async function ask(question, system, values) {
  const body = JSON.stringify({ system: system.name, direction: system.direction, ...values });
  const response = await fetch(`api/${question}`, { method: "POST", headers: { "Content-Type": "application/json" }, body }).catch(() => {
    throw new Error("The server does not answer. Is “smt-morph serve” still running?");
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

const knowledge = {
  search: (system, query, target, first, count) => ask("search", system, { query: query.trim() || "*", in_target: target, first, count }),
  rivals: (system, { source, target }) => ask("rivals", system, { source, target }),
  explains: (system) => system.searchable,
  explanation: (system, sentence) => ask("explain-test", system, { sentence }),
  tree: async (system, target, word) => ({ tree: word && (await ask("tree", system, { query: word, in_target: target })) }),
};
