// Searches the whole page. Its parts are nested `data-item` elements; `data-chrome` is not searched.
// An item stays if it matches or holds a match. If only its own text matches, all in it stays.

const NOT_OWN = "[data-item], [data-chrome], script";
// A search that matches everywhere highlights, and unfolds, only its first matches.
const MAX_HIGHLIGHTED_ITEMS = 300;
const MAX_UNFOLDED = 50;
const MAX_NAMED_PARTS = 3;
const COMMIT_ID = /^[0-9a-f]{7,}$/;

class Search {
  marks = [];
  opened = [];
  #root;

  constructor(form, grids, redraw) {
    Object.assign(this, { form, grids, redraw });
    form.hidden = !document.querySelector(".entry");
    form.onsubmit = (event) => event.preventDefault();
    form.oninput = () => this.run();
  }

  get root() {
    if (!this.#root) {
      const items = new Map();
      const holder = (inner) => items.get(inner.parentElement.closest("[data-item]"));
      for (const element of document.querySelectorAll("[data-item]")) {
        const text = fold(blocksOf(element, NOT_OWN).map(textOf).join(BOUNDARY));
        items.set(element, { element, text, commits: [], children: [], grids: [] });
        holder(element)?.children.push(items.get(element));
      }
      for (const grid of this.grids) holder(grid.root).grids.push(grid);
      for (const element of document.querySelectorAll("[data-commit]")) {
        items.get(element.closest("[data-item]")).commits.push(element.dataset.commit);
      }
      this.#root = items.get(document.body);
    }
    return this.#root;
  }

  get active() {
    return Boolean(this.query || this.tag);
  }

  clear() {
    this.form.reset();
    this.run();
  }

  run() {
    const [query, tag] = [queryOf(this.form.elements.text.value), this.form.elements.tag.value];
    if (!(query || tag || this.active)) return;
    Object.assign(this, { query, tag, found: [], rows: 0 });
    for (const mark of this.marks.splice(0)) {
      const parent = mark.parentNode;
      mark.replaceWith(...mark.childNodes);
      parent.normalize();
    }
    for (const details of this.opened.splice(0)) details.open = false;
    this.match(this.root);
    this.show(this.root, !query);
    this.point();
    this.followTargets();
    document.body.classList.toggle("searching", this.active);
    this.form.querySelector("output").value = this.active ? this.verdict() : "";
    this.redraw();
  }

  match(item) {
    const { query, tag } = this;
    const tags = item.element.dataset.tags;
    item.excluded = Boolean(tag) && tags !== undefined && !tags.split(" ").includes(tag);
    if (item.excluded) return false;
    const isCommit = (id) => COMMIT_ID.test(query.source) && id.startsWith(query.source);
    item.own = Boolean(query) && (query.test(item.text) || item.commits.some(isCommit));
    if (item.own) this.found.push(item);
    item.hits = item.grids.map((grid) => (query ? grid.find(query) : {}));
    const inGrids = item.hits.some(({ rows, named }) => rows || named);
    if (inGrids && !item.own) this.found.push(item);
    for (const { rows } of item.hits) this.rows += rows ?? 0;
    item.inner = item.children.filter(this.match, this).length > 0 || inGrids;
    return item.own || item.inner;
  }

  // With `whole`, the item stays because of what holds it. Returns whether it stays.
  show(item, whole) {
    const heads = item.element.matches("section") && item.own;
    const all = whole || heads || (item.own && !item.inner);
    let stays = !item.excluded && (all || item.inner || item === this.root);
    if (stays) {
      const inner = item.children.filter((child) => this.show(child, all));
      // A heading goes with the last of its cards.
      if (this.tag && !inner.length && !item.element.closest(".entry")) stays = false;
      item.grids.forEach((grid, n) => {
        const { rows, named } = item.hits[n];
        grid.root.hidden = !(all || rows || named);
        grid.search(this.query, !all && rows > 0);
      });
    }
    if (item.element.hidden === stays && item !== this.root) item.element.hidden = !stays;
    return stays;
  }

  // Highlights the matches, and opens what hides them.
  point() {
    for (const [n, { element }] of this.found.slice(0, MAX_HIGHLIGHTED_ITEMS).entries()) {
      this.marks.push(...highlight(blocksOf(element, NOT_OWN), this.query));
      const inner = element.querySelector(":scope > details:has(.grid)");
      if (n < MAX_UNFOLDED) this.opened.push(...reveal(inner ?? element));
    }
  }

  // A link stays with what it leads to, and a list of links with its last link.
  followTargets() {
    for (const link of document.querySelectorAll("[data-for]")) {
      link.hidden = Boolean(document.getElementById(link.dataset.for).closest("[hidden]"));
    }
    for (const list of document.querySelectorAll("[data-links]")) {
      list.hidden = !list.querySelector("[data-for]:not([hidden])");
    }
    for (const rest of document.querySelectorAll(".rest:has([data-for], [data-item])")) {
      rest.hidden = !rest.querySelector(":is([data-for], [data-item]):not([hidden])");
    }
  }

  verdict() {
    const cards = [...document.querySelectorAll(".entry")];
    const shown = cards.filter((card) => !card.closest("[hidden]")).length;
    const rows = this.rows ? `${count(this.rows, "row")} in ` : "";
    const total = cards.length === 1 ? "1 entry" : `${cards.length.toLocaleString("en")} entries`;
    const said = shown ? `${rows}${shown.toLocaleString("en")} of ${total}.` : "Nothing found.";
    const parts = [...new Set(Array.from(document.querySelectorAll("[data-part]"), (e) => e.dataset.part))];
    if (!(this.query && parts.length)) return said;
    const others = parts.length > MAX_NAMED_PARTS ? [count(parts.splice(MAX_NAMED_PARTS - 1).length, "other file")] : [];
    const names = new Intl.ListFormat("en-GB").format([...parts, ...others]);
    return `${said} Only part of the changes to ${names} is in this page and was searched.`;
  }
}

// Opens every fold around an element, and the element itself. Returns those that were closed.
function reveal(target) {
  const closed = [];
  for (let at = target; (at = at?.closest("details:not([open])")); ) {
    closed.push(at);
    at.open = true;
  }
  return closed;
}
