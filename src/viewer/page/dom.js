// Building elements. Strings become text nodes, never markup, so a world's text stays text.

/** @param {string} id */
const byId = (id) => document.getElementById(id);

/**
 * @param {Element} node
 * @param {Record<string, string | number | Function>} attributes A function is a listener.
 * @param {Array<Node | string | false | null | undefined | Array<Node>>} children
 */
function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else node.setAttribute(name, String(value));
  }
  for (const child of children.flat()) {
    if (child) node.append(child);
  }
  return node;
}

/** @param {string} tag */
function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/** @param {string} tag */
function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS(byId("marks").namespaceURI, tag), attributes, children);
}

/** @param {string} text */
const quiet = (text) => html("span", { class: "quiet" }, text);

/** @param {string} text */
const remark = (text) => html("p", { class: "quiet" }, text);

/** @param {number} count @param {string} noun */
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** A copy of one of the page's graphs, or null if it has none of that name. @param {string} name */
function drawing(name) {
  const template = byId(`graph-${name}`);
  return template && html("div", { class: "drawing" }, template.content.cloneNode(true));
}
