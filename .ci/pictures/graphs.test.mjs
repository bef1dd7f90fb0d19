import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { launch } from "./browser.mjs";
import { draw, labels, openPage, shippedWorlds, subjects } from "./graphs.mjs";

const awkward = "tests/graphs/awkward.toml";

let browser, page;
before(async () => {
  browser = await launch();
  page = await openPage(browser);
});
after(() => browser.close());

// Each program breaks lines where it likes.
const squeezed = (text) => text.replace(/\s/g, "");

async function assertShown(world, of, format, texts) {
  await draw(page, world, of, format);
  const shown = (await labels(page)).join(" ");
  for (const text of texts) {
    assert.ok(squeezed(shown).includes(squeezed(text)), `${of} as ${format} lacks ${text}:\n${shown}`);
  }
}

/** Runs in the page: the texts that leave their box or the picture, or that a line runs through. */
function misplacedTexts() {
  const holds = (outer, inner) =>
    inner.x >= outer.x - 1 && inner.x + inner.width <= outer.x + outer.width + 1;
  const points = [...document.querySelectorAll(".line")].flatMap((line) =>
    Array.from({ length: line.getTotalLength() / 4 }, (_, at) => line.getPointAtLength(at * 4)),
  );
  const isMisplaced = (text) => {
    const box = text.getBBox();
    const room = text.parentNode.querySelector(".shape, .area, .paper").getBBox();
    const isInside = ({ x, y }) =>
      x > box.x && x < box.x + box.width && y > box.y && y < box.y + box.height;
    return !holds(room, box) || points.some(isInside);
  };
  return [...document.querySelectorAll("text")].filter(isMisplaced).map((it) => it.textContent);
}

for (const world of [...shippedWorlds, awkward, "tests/graphs/behaviour.toml"]) {
  test(`every graph of ${world} shows the same text in all three formats`, async () => {
    const all = subjects(world);
    assert.ok(all.length > 2, "the world has components");
    for (const of of all) {
      await draw(page, world, of, "svg");
      assert.deepEqual(await page.evaluate(misplacedTexts), [], of);
      const uncut = (await labels(page)).map((text) => text.replace(/…$/, ""));
      assert.ok(uncut.length > 0, of);
      await assertShown(world, of, "dot", uncut);
      await assertShown(world, of, "mermaid", uncut);
    }
  });
}

const guarded = [
  `"quoted" & <b>bold</b>`,
  "&amp; &#60; #35; #quot;",
  "%% no; --> n0 : a:::b",
  "%%{{init: 1}}%% }}",
  "**b** _i_ `c` [a](b) ~~s~~",
  "$$x$$ fa:fa-car <<fork>>",
  "direction LR",
  "style a:#f00; classDef",
  "狼 волк ذئب 🐺 ﬂ°°60¶ß",
  "␁␛��",
  "www.a.org a@b.org <br> |",
  `on <b>the</b> "root" &lt;`,
];

for (const format of ["svg", "dot", "mermaid"]) {
  test(`awkward text stays text in ${format}`, async () => {
    await assertShown(awkward, "node", format, [
      ...guarded.map((text) => `[s == '${text}']`),
      String.raw`[s == "\\N \\l \\"]`,
      "after max(1s, 2s) * 2",
      `/ s = '[[choice]] "'`,
      ...["state", "default", "class", "note", "_a_ (final)"],
    ]);
    await assertShown(awkward, "messages", format, ["end", "graph", "__proto__", "狼_волк"]);
    assert.equal(await page.locator("body :is(script, b, i, a[href])").count(), 0);
    const title = 'a "b" <i>&amp; #1; %%{init: {}}%% --> \\N: `x` --- żółw␇: messages';
    assert.ok((await page.textContent("body")).includes(title), (await labels(page)).join("\n"));
  });
}

test("an active state is lit, and the style reaches nothing outside the picture", async () => {
  await draw(page, "worlds/miner", "miner", "svg");
  const fills = await page.evaluate(() => {
    const fill = (state) => getComputedStyle(state.querySelector(".shape")).fill;
    const [outer, inner] = [1, 2].map((id) => document.querySelector(`[data-state="${id}"]`));
    const atFirst = [outer, inner].map(fill);
    outer.classList.add("active");
    document.body.insertAdjacentHTML("beforeend", '<svg id="other"><rect class="shape"/></svg>');
    return { atFirst, lit: [outer, inner].map(fill), other: fill(document.querySelector("#other")) };
  });
  assert.notEqual(fills.lit[0], fills.atFirst[0]);
  assert.equal(fills.lit[1], fills.atFirst[1]);
  assert.equal(fills.other, "rgb(0, 0, 0)");
});
