// Draws a world's graphs as a reader would: with Graphviz, with Mermaid, and as our own SVG.

import { execFileSync, spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { fileURLToPath } from "node:url";

const repository = fileURLToPath(new URL("../..", import.meta.url));

export const shippedWorlds = [
  ...readdirSync(`${repository}/worlds`).map((name) => `worlds/${name}`),
  "examples/game/world",
];

function graph(world, of, format) {
  const args = ["graph", world, "--of", of, "--format", format];
  return execFileSync(process.env.WORLDLOOM, args, { cwd: repository, encoding: "utf8", stdio: "pipe" });
}

/** Every value of `--of` for a world. */
export function subjects(world) {
  const names = graph(world, "components", "svg").matchAll(/data-component="\d+"><title>([^<\n]+)/g);
  return ["components", "messages", "world.formulas", ...[...names].map(([, name]) => `components.${name}`)];
}

/** A blank page with Mermaid loaded. */
export async function openPage(browser) {
  const page = await browser.newPage();
  const path = fileURLToPath(new URL("node_modules/mermaid/dist/mermaid.min.js", import.meta.url));
  await page.addScriptTag({ path });
  return page;
}

function graphviz(source) {
  const { status, stdout, stderr } = spawnSync("dot", ["-Tsvg"], { input: source, encoding: "utf8" });
  if (status !== 0 || stderr) throw new Error(`dot complains: ${stderr}`);
  return stdout;
}

/** Makes a graph the page's only content. SVG that is not well-formed is an error. */
export async function draw(page, world, of, format) {
  const source = graph(world, of, format);
  if (format === "mermaid") {
    return page.evaluate(async (source) => {
      document.body.innerHTML = "";
      document.body.innerHTML = (await mermaid.render("drawn", source)).svg;
    }, source);
  }
  const svg = format === "dot" ? graphviz(source) : source;
  return page.evaluate((svg) => {
    const parsed = new DOMParser().parseFromString(svg, "image/svg+xml");
    const error = parsed.querySelector("parsererror");
    if (error) throw new Error(error.textContent);
    document.body.replaceChildren(parsed.documentElement);
  }, svg);
}

/** The text of each visible label. */
export function labels(page) {
  return page.$$eval("text, foreignObject", (all) => all.map((it) => it.textContent));
}
