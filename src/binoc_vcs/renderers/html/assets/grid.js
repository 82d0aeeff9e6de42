// Filters, sorts and draws the rows of one table. grid.py gives the data, and grid.html the first rows.

const VERBS = { add: "added", remove: "removed", modify: "modified", identical: "unchanged" };
const SIGNS = { add: "+", remove: "−", modify: "~", identical: "" };
// Rows are drawn in batches of about this many cells, so that a filter answers at once.
const BATCH_CELLS = 400;
const MIN_BATCH_ROWS = 10;
const MAX_PRINTED_ROWS = 5000;
// On a phone each value takes a line, and a table starts with about this many.
const PHONE_LINES = 40;
const FILTERS = ["action", "column", "pattern"];
const VIEWS = ["unfolded", "whole", "stacked"];
const ROW_NAME = -1;
// As for `extract --spreadsheet-safe`.
const FORMULA = /^(\s*[=+\-@]|[\t\r])/;
const NUMBER = /^[-+]?[\d.,]+([eE][-+]?\d+)?$/;
const collator = new Intl.Collator("en", { numeric: true });

class Grid {
  query = null;
  order = null;
  // Whether what is drawn is out of date.
  stale = false;
  #data;

  constructor(root) {
    this.root = root;
    this.tools = root.querySelector(".tools");
    this.table = root.querySelector("table");
    this.status = root.querySelector(".status output");
    this.more = root.querySelector(".status button");
    this.corner = this.table.rows[0].cells[0].firstChild.cloneNode(true);
    this.listed = Number(root.dataset.rows);
    this.tools.hidden = false;
    this.tools.onchange = () => this.draw();
    this.tools.elements.download.onclick = () => this.download();
    if (matchMedia("screen and (max-width: 40rem)").matches) this.shorten();
    this.report(this.listed);
    this.more.onclick = () => this.draw(5 * this.drawn);
    const scroller = root.querySelector(".scroll");
    scroller.onscroll = () => {
      const left = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight;
      if (scroller.scrollTop && left < scroller.clientHeight && !this.more.hidden) this.extend();
    };
    this.table.tHead.onclick = ({ target }) => this.sortBy(target.closest("th"));
    for (const heading of this.table.rows[0].cells) heading.append(sorter(heading.firstChild));
  }

  // Read on first use, so that a long page opens at once.
  get data() {
    if (!this.#data) {
      const data = (this.#data = JSON.parse(this.root.querySelector("script").textContent));
      data.rows = data.rows.map(([action, name, cells, drawn, edits]) => {
        const olds = Object.values(edits).map(([old]) => old);
        return { action, name, cells, drawn, edits, text: fold([name, ...cells, ...olds].join(BOUNDARY)) };
      });
      data.names = data.columns.map((column) => fold(`${column.label}${BOUNDARY}${column.note}`));
    }
    return this.#data;
  }

  get drawn() {
    return this.table.tBodies[0].rows.length;
  }

  shorten() {
    let lines = 0;
    for (const row of [...this.table.tBodies[0].rows]) {
      if (lines > PHONE_LINES) row.remove();
      lines += row.querySelectorAll(".edited > div, :is(.add, .remove) bdi").length;
    }
  }

  setting(name) {
    const control = this.tools.elements[name];
    return control?.type === "checkbox" ? control.checked : (control?.value ?? "");
  }

  // How many rows hold a query, and whether a column's name does.
  find(query) {
    const rows = this.data.rows.reduce((sum, row) => sum + query.test(row.text), 0);
    return { rows, named: this.data.names.some((name) => query.test(name)) };
  }

  // A query is highlighted, and with `narrow` it also hides the other rows.
  search(query, narrow) {
    this.stale ||= Boolean(query || this.query);
    Object.assign(this, { query, narrow });
  }

  selected() {
    const [action, column, pattern] = FILTERS.map(this.setting, this);
    const fits = (edit) => edit && (!pattern || edit[1].includes(pattern));
    const edited = ({ edits }) => (column ? fits(edits[column]) : Object.values(edits).some(fits));
    // Rows that only gained or lost columns are listed if they are asked for, or if no others changed.
    const listed = action || this.narrow || this.listed === this.data.rows.length;
    const rows = this.data.rows.filter(
      (row) =>
        (action ? row.action === action : listed || row.action !== "identical") &&
        (!(column || pattern) || edited(row)) &&
        (!this.narrow || this.query.test(row.text)),
    );
    return this.order ? sorted(rows, ...this.order) : rows;
  }

  // Columns unfold where a search finds something, and for whole rows if only those are shown.
  shownColumns(rows) {
    const { columns, names, order } = this.data;
    const [only, all] = [this.setting("column"), this.setting("unfolded")];
    const narrowed = rows.length !== this.listed;
    const whole = narrowed && rows.length && rows.every(({ action }) => action === "add" || action === "remove");
    const [edited, found] = [new Set(), new Set()];
    for (const { edits, text } of narrowed || this.narrow ? rows : []) {
      for (const n in edits) edited.add(Number(n));
      if (this.narrow) found.add(boundariesBefore(text, text.search(this.query)) - 1);
    }
    const wanted = (column, n) => {
      if (only) return String(n) === only;
      if (whole) return !column.in_row_name;
      return column.edits && !column.note && narrowed ? edited.has(n) : !column.folded;
    };
    const sought = (n) => found.has(n) || this.query?.test(names[n]) || this.order?.[0] === n;
    return all ? [...columns.keys()] : order.filter((n) => wanted(columns[n], n) || sought(n));
  }

  draw(least = 0) {
    this.stale = false;
    this.rows = this.selected();
    this.columns = this.shownColumns(this.rows);
    this.root.classList.toggle("wide", this.columns.length > this.data.printable);
    for (const view of VIEWS) this.root.classList.toggle(view, Boolean(this.setting(view)));
    const headings = [ROW_NAME, ...this.columns].map(this.heading, this);
    this.table.tHead.replaceChildren(this.highlighted(element("tr", {}, ...headings)));
    this.table.tBodies[0].replaceChildren();
    if (!least) this.table.parentElement.scrollTop = 0;
    this.extend(least);
  }

  extend(least = 0) {
    if (!this.rows) return this.draw(2 * this.drawn);
    const batch = Math.max(least, MIN_BATCH_ROWS, Math.min(50, BATCH_CELLS / (this.columns.length + 1)));
    for (const row of this.rows.slice(this.drawn, this.drawn + Math.floor(batch))) {
      this.table.tBodies[0].append(this.highlighted(this.row(row)));
    }
    this.report(this.rows.length);
  }

  report(selected) {
    const said = [];
    if (selected !== this.listed) said.push(`${count(selected, "row")} selected`);
    if (this.drawn < selected) said.push(`Showing ${this.drawn.toLocaleString("en")} of ${count(selected, "row")}`);
    if (this.status.value !== said.join(". ")) this.status.value = said.join(". ");
    this.more.hidden = this.drawn >= selected;
  }

  // Paper cannot scroll, so the rows are all drawn for it. Returns how to undo that.
  spread() {
    const drawn = this.drawn;
    if (!this.stale && this.more.hidden) return () => {};
    this.draw(MAX_PRINTED_ROWS);
    return () => this.draw(drawn);
  }

  highlighted(row) {
    if (this.query) highlight(blocksOf(row, ".sign"), this.query);
    return row;
  }

  heading(n) {
    const column = this.data.columns[n];
    const label = column ? element("span", {}, element("bdi", {}, column.label)) : this.corner.cloneNode(true);
    if (column?.note) label.append(" ", element("small", {}, column.note));
    const heading = element("th", { scope: "col", class: column?.action ?? "" }, sorter(label));
    if (this.order?.[0] === n) heading.ariaSort = this.order[1] > 0 ? "ascending" : "descending";
    return heading;
  }

  row(row) {
    const sign = element("span", { class: "sign", role: "img", "aria-label": VERBS[row.action] }, SIGNS[row.action]);
    const name = element("th", { scope: "row" }, sign, element("bdi", {}, row.name));
    return element("tr", { class: row.action }, name, ...this.columns.map((n) => this.cell(row, n)));
  }

  cell({ cells, drawn, edits }, n) {
    const { action, label } = this.data.columns[n];
    const cell = element("td", { class: edits[n] ? "edited" : action, "data-column": label });
    if (!edits[n]) {
      if (cells[n] || drawn[n]) cell.append(drawValue("bdi", drawn[n] ?? cells[n]));
      return cell;
    }
    const [old, , lines] = edits[n];
    for (const line of lines) cell.append(drawLine(...line));
    // Of a nested value only the edits are drawn, unless the rest is asked or searched for.
    const nested = lines.some(([path, before, after]) => path || before === null || after === null);
    const holds = (text) => this.query?.test(fold(text));
    const sought = holds(old + BOUNDARY + cells[n]) && !holds(cell.textContent);
    if (nested && (this.setting("whole") || sought)) cell.append(drawLine("(whole)", old, cells[n]));
    return cell;
  }

  // Ascending, then descending, then in the table's own order.
  sortBy(heading) {
    if (!heading) return;
    const shown = this.columns ?? this.data.order.filter((n) => !this.data.columns[n].folded);
    const n = [ROW_NAME, ...shown][heading.cellIndex];
    const direction = this.order?.[0] === n ? this.order[1] : 0;
    this.order = direction < 0 ? null : [n, direction ? -1 : 1];
    this.draw();
    this.table.rows[0].cells[this.columns.indexOf(n) + 1].firstChild.focus({ preventScroll: true });
  }

  // The selected rows with all their columns, and the old value beside each column that changed.
  download() {
    const pairs = (read) => this.data.columns.flatMap((c, n) => read(c, n).slice(0, c.edits ? 2 : 1));
    const header = ["change", "row", ...pairs(({ name }) => [name, `${name} (before)`])];
    const lines = this.selected().map(({ action, name, cells, edits }) => [
      VERBS[action],
      name,
      ...pairs((_, n) => [cells[n], edits[n]?.[0] ?? (action === "modify" ? cells[n] : "")]),
    ]);
    const text = [header, ...lines].map((cells) => `${cells.map(csvCell).join(",")}\r\n`).join("");
    const href = URL.createObjectURL(new Blob(["\ufeff", text], { type: "text/csv" }));
    const stem = this.root.dataset.name.replace(/[^\p{L}\p{N}]+/gu, "-").replace(/^-|-$/g, "");
    const part = "cut" in this.root.dataset || lines.length < this.listed;
    element("a", { href, download: `${stem}-${part ? "some-" : ""}changes.csv` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }
}

function boundariesBefore(text, end) {
  let found = 0;
  for (let at = text.indexOf(BOUNDARY); at >= 0 && at < end; at = text.indexOf(BOUNDARY, at + 1)) found++;
  return found;
}

function sorter(label) {
  return element("button", { type: "button", title: "Sort" }, label);
}

function drawValue(tag, value) {
  const holder = element(tag, tag === "bdi" ? {} : { dir: "auto" });
  for (const [text, style, differs] of typeof value === "string" ? [[value]] : value) {
    const inner = style === "gap" ? element("span", {}, text) : text;
    const run = style ? element("span", { class: style }, inner) : inner;
    holder.append(differs ? element("mark", {}, run) : run);
  }
  return holder;
}

function drawLine(path, old, now) {
  const line = element("div");
  if (path) line.append(element("bdi", { class: "path" }, path), " ");
  if (old !== null) line.append(drawValue("del", old));
  if (old !== null && now !== null) line.append(" ", element("span", { class: "arrow" }, "→"), " ");
  if (now !== null) line.append(drawValue("ins", now));
  return line;
}

// Numbers come before text, and blanks last in either direction.
function sorted(rows, column, direction) {
  const keyed = rows.map((row) => {
    const text = column === ROW_NAME ? row.name : row.cells[column];
    return { row, text, number: text.trim() ? Number(text.replace(/^([-+]?\d+),(\d{1,2})$/, "$1.$2")) : NaN };
  });
  const compare = (a, b) =>
    isNaN(a.number) || isNaN(b.number)
      ? isNaN(a.number) - isNaN(b.number) || collator.compare(a.text, b.text)
      : a.number - b.number || 0;
  return keyed.sort((a, b) => !a.text - !b.text || direction * compare(a, b)).map(({ row }) => row);
}

// Every cell is quoted, as some spreadsheets would also split at a semicolon or a tab.
function csvCell(text) {
  const safe = FORMULA.test(text) && !NUMBER.test(text) ? `'${text}` : text;
  return `"${safe.replaceAll('"', '""')}"`;
}
