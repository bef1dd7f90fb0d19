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

/**
 * A button. Its key lets the one that replaces it take over the keyboard's focus.
 * @param {string} key @param {string} classes @param {Function} click
 */
const button = (key, classes, click, ...children) =>
  html("button", { "data-key": key, class: classes, click }, ...children);

/** Scrolls a holder, and nothing around it, until a node is well within it. */
function reveal(holder, node) {
  if (!node) return;
  const [box, view] = [node.getBoundingClientRect(), holder.getBoundingClientRect()];
  if (box.top < view.top || box.bottom > view.bottom)
    holder.scrollTop += box.top - view.top - Math.max(0, (view.height - box.height) / 3);
}

/** Scrolls the page to a node whose top is out of sight, as on a narrow screen. */
function bringOnScreen(node) {
  const { top } = node.getBoundingClientRect();
  if (top < 0 || top > innerHeight - 120) node.scrollIntoView({ block: "start" });
}
