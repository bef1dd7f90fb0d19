// The viewer's page under a real mouse and keyboard, in each browser.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath, pathToFileURL } from "node:url";
import { BROWSERS } from "./browser.mjs";

const scratch = mkdtempSync(join(tmpdir(), "worldloom-handling-"));
const file = join(scratch, "outpost.html");
const outpost = fileURLToPath(new URL("../../worlds/outpost", import.meta.url));
execFileSync(process.env.WORLDLOOM, ["view", outpost, "--for", "5min", "-o", file], {
  stdio: "ignore",
});
after(() => rmSync(scratch, { recursive: true }));

const textOf = (page, selector) => page.$eval(selector, (node) => node.textContent);
const focusedKey = (page) => page.evaluate(() => document.activeElement.dataset.key);
const until = (page, condition) => page.waitForFunction(condition, { polling: 50 });
const keyed = (key) => `[data-key="${key}"]`;

const boxOf = (page, selector) =>
  page.evaluate((it) => document.querySelector(it).getBoundingClientRect().toJSON(), selector);

/** Whether a click at the start of something would meet it, with no scrolling. */
const isInSight = (page, selector) =>
  page.$eval(selector, (node) => {
    const { left, top, height } = node.getBoundingClientRect();
    return node.contains(document.elementFromPoint(left + 10, top + height / 2));
  });

for (const [name, launch] of Object.entries(BROWSERS)) {
  describe(name, () => {
    let browser;
    before(async () => (browser = await launch()));
    after(() => browser.close());

    async function open(context, hash, width = 1280) {
      const [page, troubles] = [await browser.newPage(), []];
      page.on("pageerror", (error) => troubles.push(error.message));
      context.after(async () => {
        await page.close();
        assert.deepEqual(troubles, []);
      });
      await page.setViewport({ width, height: 800 });
      await page.goto(`${pathToFileURL(file).href}#${hash}`);
      return page;
    }

    test("a slow click works during Play, and the address follows", async (context) => {
      const page = await open(context, "frame=0");
      await page.click("#play");
      await until(page, () => /frame=[1-9]/.test(location.hash));
      const { x, y } = await boxOf(page, keyed("entity bram"));
      await page.mouse.move(x + 20, y + 10);
      await page.mouse.down();
      await sleep(400);
      await page.mouse.up();
      assert.equal(await textOf(page, "#panel h2"), "bram");
      assert.equal(await textOf(page, "#play"), "Pause");
      await page.keyboard.press(" ");
      assert.equal(await textOf(page, "#play"), "Play");
      assert.equal(await focusedKey(page), "entity bram");
    });

    test("the address keeps the filters, and Back goes back", async (context) => {
      const page = await open(context, "frame=0&entity=ada");
      await page.click(keyed("Telegrams"));
      await page.type("#party", "bram");
      await page.select("#message", "Hit");
      await page.click("#handled");
      await page.click(keyed("entity bram"));
      await page.evaluate(() => history.back());
      await until(page, () => document.querySelector(".sequence"));
      const labels = () => page.$$eval(".arrow", (all) => all.map((it) => it.textContent));
      const shown = await labels();
      await page.reload();
      assert.deepEqual(await labels(), shown);
      assert.equal(await page.$eval("#party", (it) => it.value), "bram");
      assert.equal(await page.$eval("#message", (it) => it.value), "Hit");
      assert.ok(await page.$eval("#handled", (it) => it.checked));
      await page.evaluate(() => history.back());
      await until(page, () => document.querySelector("#panel h2")?.textContent === "ada");
    });

    test("a graph is readable at first, and zooms and pans", async (context) => {
      const page = await open(context, "frame=0&tab=Graphs");
      const port = '[data-graph="messages"]';
      await page.$eval(port, (it) => it.parentNode.scrollIntoView());
      const letters = async () => (await boxOf(page, `${port} text`)).height;
      const first = await letters();
      assert.ok(first >= 10, `${first}`);
      await page.click(keyed("messages Zoom in"));
      assert.ok((await letters()) > first * 1.1);
      const [{ x, y }, graph] = [await boxOf(page, port), await boxOf(page, `${port} svg`)];
      await page.mouse.move(x + 300, y + 60);
      await page.mouse.down();
      await page.mouse.move(x + 200, y + 60, { steps: 4 });
      await page.mouse.up();
      assert.ok(Math.abs(graph.x - (await boxOf(page, `${port} svg`)).x - 100) < 2);
      await page.click(keyed("messages Fit"));
      assert.ok((await boxOf(page, `${port} svg`)).width <= (await boxOf(page, port)).width);
    });

    for (const width of [1280, 390]) {
      test(`bram's wound leads to a wolf, ${width} pixels wide`, async (context) => {
        const page = await open(context, "frame=0", width);
        await page.click(keyed("entity bram"));
        await page.click(keyed("field health.hp"));
        assert.ok(await isInSight(page, "#history h3"));
        assert.equal(await focusedKey(page), "field health.hp");
        await page.focus(keyed("change 1"));
        await page.keyboard.press("Tab");
        await page.keyboard.press("Enter");
        assert.equal(await focusedKey(page), "change 2");
        assert.ok(await isInSight(page, "#why .write"));
        assert.equal(await textOf(page, "#why mark"), "hp -= msg.damage");
        assert.match(await textOf(page, "#why .send"), /wolf#\d+ Hit.* to bram/);
        for (const tab of ["Telegrams", "Graphs", "Entity"]) {
          await page.click(keyed(tab));
          assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
        }
      });
    }
  });
}
