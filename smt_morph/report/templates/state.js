// What the page shows is a function of its address, so Back, a reload and a link all give the same view.

let state = new URLSearchParams(location.search);
const views = [];

const chosenDirection = () => manifest.directions.find((direction) => direction.id === chosen("direction"));
const systemNamed = (name) => chosenDirection().systems.find((system) => system.name === name);
const systemNames = () => chosenDirection().systems.map((system) => system.name);

// For each list: the values that it offers, each with its label, and the one that it starts with.
const lists = {
  direction: () => [manifest.directions.map((direction) => [direction.id, direction.name])],
  system: () => [systemNames().map((name) => [name, name]), manifest.system],
  baseline: () => [systemNames().map((name) => [name, name]), manifest.baseline],
  searched: () => [systemNames().map((name) => [name, name]), chosen("system")],
};
for (const { name, options } of document.querySelectorAll("select:has(option)")) {
  const offered = Array.from(options, (option) => [option.value, option.text]);
  lists[name] = () => [offered];
}

// What a change makes void.
const PLACE = ["page", "sentence", "open"];
const VOIDED = {
  direction: [...PLACE, "uses", "hits", "segmenter"],
  system: [...PLACE, "uses"],
  baseline: PLACE,
  filter: PLACE,
  containing: PLACE,
  uses: PLACE,
  page: PLACE,
  searched: ["hits"],
  side: ["hits"],
  query: ["hits"],
  text: ["open"],
};

function chosen(key) {
  if (!(key in lists)) return state.get(key) ?? "";
  const [offered, preferred] = lists[key]();
  const values = offered.map(([value]) => value);
  return [state.get(key), preferred, values[0]].find((value) => values.includes(value)) ?? "";
}

function addressWith(changes, anchor = location.hash) {
  const next = new URLSearchParams(state);
  for (const key of Object.keys(changes)) VOIDED[key]?.forEach((voided) => next.delete(voided));
  for (const [key, value] of Object.entries(changes)) value === "" ? next.delete(key) : next.set(key, value);
  return `?${next}${anchor}`;
}

// With an `anchor` the page moves there, and Back returns.
async function go(changes, anchor) {
  const section = byId(location.hash.slice(1))?.closest("section");
  const kept = location.hash.startsWith("#sentence-") && section ? `#${section.id}` : location.hash;
  const address = addressWith(changes, anchor ?? kept);
  state = new URL(address, "file:///").searchParams;
  try {
    history[anchor ? "pushState" : "replaceState"](null, "", address);
  } catch {
    // A preview in a sandbox has no address of its own; the page works without one.
  }
  await drawViews();
  if (anchor) byId(anchor.slice(1))?.scrollIntoView();
}

function link(changes, anchor, ...children) {
  const made = element("a", { href: addressWith(changes, anchor) }, ...children);
  made.addEventListener("click", (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(changes, anchor);
  });
  return made;
}

// `load` runs whenever one of `keys` has changed, and gives the function that shows its result.
function view(part, keys, load) {
  let latest;
  let done;
  async function draw(own) {
    part.setAttribute("aria-busy", "true");
    const show = await load().catch((error) => () => part.replaceChildren(element("p", "caution", error.message)));
    if (own !== latest) return;
    show();
    part.removeAttribute("aria-busy");
  }
  function update() {
    const own = JSON.stringify(keys.map(chosen));
    if (own !== latest) done = draw((latest = own));
    return done;
  }
  views.push(update);
  return update;
}

const controls = document.querySelectorAll(".controls [name]");

function drawViews() {
  for (const control of controls) {
    const value = chosen(control.name);
    const options = lists[control.name]?.()[0];
    if (options && String(options) !== control.offered) {
      control.offered = String(options);
      control.replaceChildren(...options.map(([offered, label]) => new Option(label, offered)));
    }
    if (control.type === "checkbox") control.checked = Boolean(value);
    else if (control.value !== value && !control.unsent) control.value = value;
  }
  return Promise.all(views.map((update) => update()));
}

for (const control of controls) {
  control.addEventListener("input", () => {
    if ("submitted" in control.dataset) control.unsent = true;
    else go({ [control.name]: control.type === "checkbox" && !control.checked ? "" : control.value });
  });
}
for (const form of document.forms) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const unsent = [...form.elements].filter((control) => control.unsent);
    unsent.forEach((control) => (control.unsent = false));
    go(Object.fromEntries(unsent.map((control) => [control.name, control.value])));
  });
}
addEventListener("popstate", () => {
  state = new URLSearchParams(location.search);
  drawViews();
});

// Wires the pagers above and below a section's list to `key`. Gives the function that updates them.
function pagers(section, key) {
  let current = 1;
  for (const button of section.querySelectorAll(".pager button")) {
    button.addEventListener("click", async () => {
      if (button.ariaDisabled === "true") return;
      await go({ [key]: current + Number(button.value) });
      const top = section.querySelector(".pager");
      if (top.getBoundingClientRect().top < 0) top.scrollIntoView();
    });
  }
  return (page, size, total) => {
    current = page;
    const [first, last] = [(page - 1) * size + 1, Math.min(total, page * size)];
    for (const pager of section.querySelectorAll(".pager")) {
      const [count, previous, next] = pager.children;
      pager.hidden = !total;
      count.textContent = total ? `${first.toLocaleString("en")}–${last.toLocaleString("en")} of ${total.toLocaleString("en")}` : "";
      // Not `disabled`, which would throw the keyboard's focus off the button.
      previous.ariaDisabled = String(page === 1);
      next.ariaDisabled = String(last === total);
    }
  };
}

const pageNumber = (key, size = 1, total = Infinity) => Math.max(1, Math.min(Math.floor(Number(chosen(key))) || 1, Math.ceil(total / size)));

async function start() {
  await drawViews();
  // The place that the address names has only now been drawn. After Back or a reload, the browser knows better.
  const [arrival] = performance.getEntriesByType("navigation");
  const sentence = ["", "#sentences"].includes(location.hash) && byId(`sentence-${chosen("sentence")}`);
  if (arrival?.type === "navigate") (sentence || byId(location.hash.slice(1)))?.scrollIntoView();
}
