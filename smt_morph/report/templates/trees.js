// Segmentation trees. A tree is [text, category, parts, is a surface morph].

const MOST_SUGGESTIONS = 12;

const morphsOf = (tree) => (tree[3] ? [tree] : tree[2].flatMap(morphsOf));

function treeView([text, category, parts, surface]) {
  const label = element("span", `morph ${category}`, element("bdi", "", element(surface ? "b" : "span", "", text)), element("small", "", category));
  return element("div", "node", label, parts.length ? element("div", "parts", ...parts.map(treeView)) : "");
}

function segmenters() {
  const all = chosenDirection().systems.flatMap((system) =>
    system.sides.flatMap((side, place) => (system.trees?.[place] ? [{ id: `${SIDES[place]}:${system.name}`, system, side, target: place === 1 }] : [])),
  );
  return all.toSorted((a, b) => (b.system.name === manifest.system) - (a.system.name === manifest.system));
}

const segmenterName = ({ side, system }) => `${side.lang}, ${system.name}`;
// The single file knows each language's words, so it can tell which language a word is of.
const eitherSide = () => segmenters().filter(({ system }, _, [first]) => system === first.system);
lists.segmenter = () => {
  const both = manifest.served ? [] : eitherSide();
  const either = both.length > 1 ? [["", `${both.map(({ side }) => side.lang).join(" or ")}, ${both[0].system.name}`]] : [];
  return [[...either, ...segmenters().map((segmenter) => [segmenter.id, segmenterName(segmenter)])]];
};

function drawnTree(tree, segmenter) {
  const morphs = morphsOf(tree).map(([text, category], place, all) => `${text}/${category}${place + 1 < all.length ? "+" : ""}`);
  const key = note(`Segmenter: ${segmenterName(segmenter)}. The morphs, in bold above: `, phraseView(morphs, { ...segmenter.side, morphs: true }));
  return [written("div", "scroll", segmenter.side, treeView(tree)), key];
}

async function treeOf(word) {
  const asked = chosen("segmenter") ? segmenters().filter(({ id }) => id === chosen("segmenter")) : eitherSide();
  if (!asked.length) return [element("p", "reason", `This page has no segmenter for ${chosenDirection().name}.`)];
  const suggestions = [];
  for (const segmenter of asked) {
    const { tree, similar = [] } = await knowledge.tree(segmenter.system, segmenter.target, word);
    if (tree) return drawnTree(tree, segmenter);
    suggestions.push(...similar);
  }
  if (!word) return [note("Type a word.")];
  const links = suggestions.sort((a, b) => a.length - b.length).slice(0, MOST_SUGGESTIONS).map((text) => link({ word: text }, "#trees", element("bdi", "", text)));
  const missing = element("p", "reason", "This page has no tree of ", quoted(word), "; “smt-morph phrases tree” and “smt-morph serve” take any word.");
  return [missing, links.length ? note("Words that start so: ", ...joined(links, ", ")) : ""];
}

view(byId("tree"), ["direction", "segmenter", "word"], async () => {
  await parsed;
  const shown = await treeOf(chosen("word").normalize().trim());
  return () => byId("tree").replaceChildren(...shown);
});
