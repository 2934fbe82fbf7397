// Segmentation trees of the test set's words. A tree is [text, category, parts, is a surface morph].

const MOST_SUGGESTIONS = 30;

function treeView([text, category, parts, surface]) {
  const label = element("span", `morph ${category}`, element(surface ? "b" : "span", "", text), element("small", "", category));
  return element("div", "node", label, parts.length ? element("div", "parts", ...parts.map(treeView)) : "");
}

const morphsOf = (tree) => (tree[3] ? [tree] : tree[2].flatMap(morphsOf));

function showTree({ trees }) {
  const wanted = byId("tree-word").value.normalize().trim();
  const similar = trees.filter(([text]) => text.toLowerCase().startsWith(wanted.toLowerCase()));
  const richest = () => trees.reduce((best, tree) => (/^\p{L}+$/u.test(tree[0]) && morphsOf(tree).length > morphsOf(best).length ? tree : best));
  const tree = wanted ? similar.find(([text]) => text === wanted) ?? similar[0] : richest();
  byId("tree-words").replaceChildren(...similar.slice(0, wanted ? MOST_SUGGESTIONS : 0).map(([text]) => new Option(text)));
  if (!tree) return byId("tree").replaceChildren("No word of the test set starts like this.");
  const labels = morphsOf(tree).map(([text, category]) => `${text}/${category}`).join(" + ");
  byId("tree").replaceChildren(treeView(tree), element("p", "note", `Its morphs, in bold above: ${labels}`));
}

setOptions(byId("tree-language"), manifest.trees.map((segmenter) => segmenter.name));
whenSeen(byId("trees"), whenChanged(byId("tree-controls"), () => unpack(manifest.trees[byId("tree-language").selectedIndex]), showTree));
