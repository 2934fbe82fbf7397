// The search of a system's phrase pairs.

const PAIRS_A_PAGE = 15;

async function whyNoPair(system, query, target) {
  const [side, other] = target ? SIDES.toReversed() : SIDES;
  const terms = query.trim().split(/\s+/);
  const label = terms.find((term) => LABEL.test(term) || /\p{L}\+$/u.test(term));
  if (!system.searchable) return [`The phrases of ${system.name} are not known: it is a file of translations, or its model is missing.`];
  const { total } = await knowledge.search(system, query, !target, 0, 1);
  const elsewhere = total ? [" ", link({ side: other }, "#phrase-search", `${counted(total, "pair")} in the ${other}`), total === 1 ? " does." : " do."] : [];
  if (label && !system.morphs[Number(target)]) return [`The ${side} phrases of ${system.name} are whole words, with no morphs or labels to match `, quoted(label), ".", ...elsewhere];
  const misspelt = terms.find((term) => /\/[a-z]{3}\+?$/i.test(term) && !LABEL.test(term));
  if (misspelt && system.morphs[Number(target)]) return [quoted(misspelt), " is no label: the categories are PRE, STM and SUF."];
  const scope = manifest.served ? `in the table of ${system.name}` : `that ${system.name} used on the test set`;
  return [`No ${side} phrase ${scope} matches `, quoted(query.trim()), ".", ...elsewhere];
}

const showSearchPagers = pagers(byId("phrase-search"), "hits");

view(byId("pair-list"), ["direction", "searched", "side", "query", "hits"], async () => {
  await parsed;
  const [system, query, target] = [systemNamed(chosen("searched")), chosen("query"), chosen("side") === "target"];
  const find = (page) => knowledge.search(system, query, target, (page - 1) * PAIRS_A_PAGE, PAIRS_A_PAGE);
  let found = system.searchable ? await find(pageNumber("hits")) : { total: 0 };
  const page = pageNumber("hits", PAIRS_A_PAGE, found.total);
  if (found.total && !found.pairs.length) found = await find(page);
  const shown = found.total
    ? [pairTable(system, found.pairs, await usedPairs(system), { examples: true }), manifest.served || system.excerpt ? "" : note("This page holds no scores for this system.")]
    : [element("p", { className: "reason", role: "status" }, ...(await whyNoPair(system, query, target)))];
  return () => {
    byId("pair-list").replaceChildren(...shown);
    showSearchPagers(page, PAIRS_A_PAGE, found.total);
  };
});
