// Finding text whatever its case and accents, and highlighting it. Data only ever becomes text nodes.

const UNACCENTED = { ß: "ss", ø: "o", ł: "l", đ: "d", ı: "i", æ: "ae", œ: "oe", ς: "σ", "’": "'" };
const UNACCENTABLE = new RegExp(`[${Object.keys(UNACCENTED).join("")}]`, "g");
// Stands between two cells or lines, so that no match spans them.
const BOUNDARY = "\0";
const BLOCKS = "td, th, li, p, div, dd, h1, h2, h3, summary, caption, figcaption, ins, del";

function fold(text) {
  return text.replace(/[^\0-~]+/g, unaccented).toLowerCase();
}

function unaccented(text) {
  const bare = text.normalize("NFKD").replace(/(?=\p{M})\p{Diacritic}/gu, "").toLowerCase();
  return bare.replace(UNACCENTABLE, (letter) => UNACCENTED[letter]);
}

// What to look for in folded text, or null. Any run of spaces matches any other.
function queryOf(text) {
  const words = fold(text).split(/\s+/).filter(Boolean);
  const literal = (word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  return words.length ? new RegExp(words.map(literal).join("\\s+")) : null;
}

function element(tag, attributes, ...children) {
  const made = document.createElement(tag);
  for (const name in attributes) made.setAttribute(name, attributes[name]);
  for (const child of children) made.append(child);
  return made;
}

function count(number, noun) {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

// The text nodes in an element, a list for each block, without those in elements that match `skipped`.
function blocksOf(root, skipped) {
  const blocks = [[]];
  const visit = (parent) => {
    for (let node = parent.firstChild; node; node = node.nextSibling) {
      if (node.nodeType === Node.TEXT_NODE) blocks.at(-1).push(node);
      if (node.nodeType !== Node.ELEMENT_NODE || node.matches(skipped)) continue;
      const isBlock = node.matches(BLOCKS);
      if (isBlock) blocks.push([]);
      visit(node);
      if (isBlock) blocks.push([]);
    }
  };
  visit(root);
  return blocks.filter((nodes) => nodes.length);
}

function textOf(nodes) {
  return nodes.map((node) => node.data).join("");
}

// Where a query matches, as offsets into the text before it was folded.
function matches(text, query) {
  let folded = fold(text);
  if (!query.test(folded)) return [];
  const origins = [];
  let offset = 0;
  folded = "";
  for (const character of text) {
    folded += fold(character);
    while (origins.length < folded.length) origins.push(offset);
    offset += character.length;
  }
  origins.push(offset);
  const found = folded.matchAll(new RegExp(query, "g"));
  return Array.from(found, ({ index, 0: hit }) => [origins[index], origins[index + hit.length]]);
}

// Wraps each match in marks, one for each text node that it touches. Returns the marks.
function highlight(blocks, query) {
  const marks = [];
  for (const nodes of blocks) {
    const spans = matches(textOf(nodes), query);
    let offset = 0;
    for (const node of spans.length ? nodes : []) {
      const [start, end] = [offset, (offset += node.length)];
      for (const [from, to] of spans.filter(([a, b]) => a < end && b > start).reverse()) {
        const range = new Range();
        range.setStart(node, Math.max(from, start) - start);
        range.setEnd(node, Math.min(to, end) - start);
        marks.push(element("mark", { class: "hit" }));
        range.surroundContents(marks.at(-1));
      }
    }
  }
  return marks;
}
