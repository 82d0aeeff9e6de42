// Joins the grids and the search to the page: links, printing, and drawing only what is needed.

// After a search, this many grids are drawn at once, and the others as they come into view.
const EAGER_GRIDS = 8;

const grids = new Map(Array.from(document.querySelectorAll(".grid"), (root) => [root, new Grid(root)]));
const watcher = new IntersectionObserver(
  (entries) => {
    for (const { target, isIntersecting } of entries) {
      if (isIntersecting && grids.get(target).stale) grids.get(target).draw();
    }
  },
  { rootMargin: "100%" },
);
const search = new Search(document.getElementById("find"), [...grids.values()], () => {
  watcher.disconnect();
  const waiting = shownGrids().filter((grid) => grid.stale);
  for (const grid of waiting.splice(0, EAGER_GRIDS)) grid.draw();
  for (const grid of waiting) watcher.observe(grid.root);
});

function shownGrids() {
  return [...grids.values()].filter((grid) => !grid.root.closest("[hidden]"));
}

// The first search is quick if the rows were read while the page was idle.
function prepare([grid, ...others]) {
  if (!grid) return search.root;
  const start = performance.now();
  for (grid.data; others.length && performance.now() - start < 20; ) others.shift().data;
  setTimeout(prepare, 0, others);
}

function visit(id) {
  const target = document.getElementById(id);
  if (!target) return;
  if (target.closest("[hidden]")) search.clear();
  reveal(target.querySelector(":scope:is(li) > details") ?? target);
  target.scrollIntoView();
}

// Paper gets every card and row. The figures of charts and the lists of files stay as they are.
let afterPrinting = null;
function setPrinting(printing) {
  if (printing === Boolean(afterPrinting)) return;
  if (!printing) {
    for (const undo of afterPrinting) undo();
    afterPrinting = null;
    return;
  }
  const closed = [...document.querySelectorAll(":is(.entry, .rest, .tree details):not([open])")];
  for (const details of closed) details.open = true;
  const printed = shownGrids().filter((grid) => !grid.root.closest("details:not([open])"));
  afterPrinting = [...printed.map((grid) => grid.spread()), ...closed.map((d) => () => (d.open = false))];
}

addEventListener("beforeprint", () => setPrinting(true));
addEventListener("afterprint", () => setPrinting(false));
matchMedia("print").onchange = ({ matches }) => setPrinting(matches);
addEventListener("hashchange", () => visit(location.hash.slice(1)));
addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#']");
  // In a notebook's frame, the browser would take the link for one to the notebook.
  if (link && location.protocol === "about:") event.preventDefault();
  if (link) visit(link.getAttribute("href").slice(1));
});
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target.matches("input, select")) return;
  event.preventDefault();
  search.form.elements.text.focus();
});
// A browser may fill the controls in again after Back.
addEventListener("pageshow", () => {
  search.run();
  for (const grid of grids.values()) {
    if ([...FILTERS, ...VIEWS].some(grid.setting, grid)) grid.draw();
  }
});
visit(location.hash.slice(1));
setTimeout(prepare, 0, [...grids.values()]);
