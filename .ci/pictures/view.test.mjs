// The page that `worldloom view` writes, in a browser.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { launch } from "./browser.mjs";

const repository = fileURLToPath(new URL("../..", import.meta.url));
const scratch = mkdtempSync(join(tmpdir(), "worldloom-view-"));
let browser;
let pages = 0;

before(async () => (browser = await launch()));
after(async () => {
  await browser.close();
  rmSync(scratch, { recursive: true });
});

/** Writes a world's page and opens it. The test fails if the page throws, complains or fetches. */
async function open(context, world, ...flags) {
  const file = join(scratch, `${pages++}.html`);
  const { status, stderr } = spawnSync(
    process.env.WORLDLOOM,
    ["view", world, "-o", file, ...flags],
    { encoding: "utf8" },
  );
  const page = await browser.newPage({ viewport: { width: 1400, height: 850 } });
  const [troubles, address] = [[], pathToFileURL(file).href];
  page.on("pageerror", (error) => troubles.push(error.message));
  page.on("dialog", (dialog) => troubles.push(`a dialog: ${dialog.message()}`));
  page.on("console", (message) => troubles.push(message.text()));
  page.on(
    "request",
    (request) => request.url().startsWith(address) || troubles.push(request.url()),
  );
  context.after(async () => {
    await page.close();
    assert.deepEqual(troubles, []);
  });
  await page.goto(address);
  return { page, status, stderr, file };
}

function written(text) {
  const path = join(scratch, `${pages++}.toml`);
  writeFileSync(path, text);
  return path;
}

const texts = (page, selector) => page.locator(selector).allTextContents();
const openTab = (page, name) => page.getByRole("tab", { name }).click();

const GATE = `world = "gate"
tick_rate = 10
messages = { Alarm.fields.level = 1, Ping = {} }
entities.alice.components.guard = {}
entities.tower.components.bell = {}
entities.tower.children.flag = {}
[components.bell]
after.1s = "broadcast Alarm(level: 2) after 500ms; send Ping to @alice"
[components.guard]
listens = "Alarm"
fields.alarms = 0
initial = "patrol"
states.patrol.on.Alarm = { if = "msg.level >= 2", to = "alert", do = "alarms += 1" }
states.alert.after.3s = { to = "tired" }
states.tired.enter = "print(1 // (alarms - 1))"
`;

for (const name of readdirSync(join(repository, "worlds"))) {
  test(`every tab of ${name} shows something at its start, middle and end`, async (context) => {
    const { page, status } = await open(context, join(repository, "worlds", name), "--for", "30s");
    assert.equal(status, 0);
    assert.ok((await page.locator("#tree button").count()) > 1);
    const last = Number(await page.locator("#frame").getAttribute("max"));
    for (const frame of [0, last >> 1, last]) {
      await page.locator("#frame").fill(String(frame));
      for (const tab of ["Telegrams", "Faults", "Graphs", "Entity"]) {
        await openTab(page, tab);
        assert.notEqual(await page.locator("#panel").innerText(), "");
      }
    }
  });
}

test("the keyboard steps through fields, lit states and what is pending", async (context) => {
  const { page } = await open(context, written(GATE));
  assert.deepEqual(await texts(page, "#tree button"), ["world", "alicepatrol", "tower", "flag"]);
  await page.keyboard.press("Shift+ArrowRight");
  await page.keyboard.press("Shift+ArrowRight");
  assert.equal(await page.locator("#clock").innerText(), "frame 15 · 1.5s");
  assert.deepEqual(await texts(page, "tr.changed td"), ["alarms", "1"]);
  assert.match((await texts(page, ".state.active")).join(), /alert/);
  assert.deepEqual(await texts(page, ".pending .row"), ["in 3safter 3s in alert"]);
  await page.keyboard.press("ArrowLeft");
  assert.deepEqual(await texts(page, "#panel td"), ["alarms", "0"]);
  assert.match((await texts(page, ".state.active")).join(), /patrol/);
  await page.keyboard.press("ArrowDown");
  assert.deepEqual(await texts(page, ".pending .row"), [
    "in 0.1sAlarm(level: 2) from tower to its listeners",
  ]);
});

test("clocks, waits and modifiers are shown as they stand in each frame", async (context) => {
  const { page } = await open(context, join(repository, "tests/graphs/behaviour.toml"));
  const choose = (name) => page.locator(`#tree button[title="${name}"]`).click();
  await page.locator("#frame").fill("6");
  await choose("director");
  assert.deepEqual(await texts(page, ".wait mark"), ["wait 500ms as bell"]);
  assert.deepEqual(await texts(page, ".wait td"), ["beat", "1"]);
  await choose("ada");
  assert.deepEqual(await texts(page, ".own-time"), ["time 0.3s · rate 0.5 · speed 0.5"]);
  assert.deepEqual(await texts(page, ".working"), [
    "base 4.0",
    "times 0.5 from mired",
    "base 50",
    "add 5 from sword of ada/blade",
  ]);
  assert.equal((await texts(page, ".pending .row")).at(-1), "in 2.7slasts in mired (×0.5)");
  await page.locator("#frame").fill("35");
  assert.deepEqual(await texts(page, ".own-time"), ["time 1.5s · rate 0 · speed 0.5"]);
  await choose("");
  assert.deepEqual(await texts(page, ".pending .row"), [
    "in 0.5sdirector after 1s in menu",
    "in 0.5sada every 1s in fighter (paused)",
    "in 1.5sada lasts in mired (paused)",
  ]);

  await page.locator("#frame").fill("10");
  await page.locator("#now .script").first().click();
  const kinds = ["script", "timer", "script", "script", "timer", "script", "script", "transition"];
  assert.deepEqual(await texts(page, "#why .kind"), kinds);
  await openTab(page, "Graphs");
  assert.ok((await texts(page, "#panel h3")).includes("Formulas"));
});

test("a state leads to its timer, its telegram, and the line that sent that", async (context) => {
  const { page } = await open(context, written(GATE));
  await page.keyboard.press("End");
  await page.locator(".chip", { hasText: "tired" }).click();
  assert.deepEqual(await texts(page, "#why .kind"), [
    "transition",
    "timer",
    "transition",
    "delivery",
    "send",
    "timer",
  ]);
  const send = page.locator("#why li", { has: page.locator(".send") });
  assert.match(await send.locator(".source").innerText(), /\.toml:8:13/);
  assert.equal(await send.locator("mark").innerText(), "broadcast Alarm(level: 2) after 500ms");
  await send.locator("button").click();
  assert.equal(await page.locator("#clock").innerText(), "frame 10 · 1s");
  assert.equal(await page.locator("#panel h2").innerText(), "tower");

  await page.waitForURL(/frame=10&entity=tower/);
  await page.reload();
  assert.equal(await page.locator("#panel h2").innerText(), "tower");
  assert.equal(await page.locator("#why .kind").count(), 6);
});

test("telegrams can be filtered, and a fault shows its line", async (context) => {
  const { page, status } = await open(context, written(GATE));
  assert.equal(status, 1);
  await openTab(page, "Telegrams");
  const labels = () => texts(page, ".arrow text:not(.when)");
  assert.deepEqual(await labels(), ["Ping", "Alarm(level: 2)"]);
  assert.deepEqual(await texts(page, ".parties title"), ["tower", "alice"]);
  await page.locator("#handled").check();
  assert.deepEqual(await labels(), ["Alarm(level: 2)"]);
  await page.locator("#handled").uncheck();
  await page.locator("#message").selectOption({ label: "Ping" });
  assert.deepEqual(await labels(), ["Ping"]);
  await page.locator("#party").fill("nobody");
  assert.deepEqual(await labels(), []);

  await openTab(page, "Faults (1)");
  assert.match(
    await page.locator("#panel").innerText(),
    /division by zero at 4.5s\n.*\.toml:15:\d+\nstates.tired.enter/s,
  );
});

test("an arrow knows its handler, its parties and whether it was handled", async (context) => {
  const { page } = await open(
    context,
    written(`messages = { Say.fields.s = "", Ping = {} }
prefabs.wolf.components.deaf = {}
entities = { ann.components.talker = {}, anna.components.deaf = {} }
components.deaf.on.Ping = "print('x')"
[components.talker]
on_attach = "for i in 0..12 { spawn wolf }"
after.1s = "send Say(s: '${"long ".repeat(50)}') to @anna; for w in all(deaf) { send Ping to w }"`),
  );
  await openTab(page, "Telegrams");
  assert.equal(await page.locator(".arrow.ignored").count(), 1);
  await page.locator("#handled").check();
  assert.equal(await page.locator(".arrow").count(), 13);
  await page.locator("#party").fill("wolf#1");
  assert.deepEqual(await texts(page, ".parties title"), ["ann", "wolf#1"]);
  await page.locator(".arrow").click();
  assert.match(await page.locator("#why .handler").innerText(), /\.toml:4:.*on\.Ping/s);
});

test("faults are counted for each entity", async (context) => {
  const { page } = await open(
    context,
    written(`tick_rate = 1
entities = { till.components.share.n = 1, stall.components.share.n = 3 }
components.share = { fields.n = 0, update = "n = max(0, n - 1); print(1 // n)" }`),
    "--frames",
    "4",
  );
  await openTab(page, "Faults (6)");
  assert.deepEqual(await texts(page, "#panel .row"), [
    "faulttill division by zero at 1s, and 3 more times",
    "faultstall division by zero at 3s, and 1 more time",
  ]);
  await page.locator("#panel .row").first().click();
  assert.match(await page.locator("#why").innerText(), /This ran in the frame's update/);
});

test("a condition says when it cannot name one cause", async (context) => {
  const { page } = await open(
    context,
    written(`entities.e.components.c = {}
[components.c]
fields = { x = 0, y = 0 }
after.1s = "x = 1; y = 1"
initial = "a"
states = { a.always = { if = "x + y > 1 and frame > 0", to = "b" }, b = {} }`),
  );
  await page.keyboard.press("End");
  await page.locator(".chip").click();
  assert.match(await page.locator("#why").innerText(), /not recorded.*Any of these/s);
  assert.deepEqual(await texts(page, ".branch"), ["writee c.x = 1 at 1s", "writee c.y = 1 at 1s"]);
  await page.locator(".branch").first().click();
  assert.deepEqual(await texts(page, "#why .kind"), ["write", "timer"]);
});

test("text from a world stays text", async (context) => {
  const text =
    "</script></template></svg><!-- <img src=x onerror=alert(1)> {{script}} &amp; $& \u2028";
  const guard = JSON.stringify(`motto != '${text.replaceAll("{", "{{").replaceAll("}", "}}")}'`);
  const { page, status } = await open(
    context,
    written(`world = ${JSON.stringify(text)}
messages.Say.fields.words = ${JSON.stringify(text)}
telegrams = [{ message = "Say", to = "__proto__" }]
entities.__proto__.components.constructor = {}
[components.constructor]
doc = ${JSON.stringify(text)}
fields.motto = ${JSON.stringify(text)}
initial = "a"
states.a.on.Say = [{ if = ${guard}, to = "a" }, { to = "b", do = "print(msg.words)" }]
states.b = {}`),
  );
  assert.equal(status, 0);
  assert.equal(await page.locator("h1").textContent(), text);
  assert.deepEqual(await texts(page, "#panel td"), ["motto", text]);
  assert.deepEqual(await texts(page, "#now .print"), [`print${text}`]);
  await page.locator(".chip").click();
  await page.locator(".field").click();
  assert.ok((await texts(page, "#changes .row"))[0].includes(text));
  for (const tab of ["Telegrams", "Graphs", "Entity"]) {
    await openTab(page, tab);
    assert.equal(await page.locator("img").count(), 0);
  }
  assert.equal(await page.locator("script").count(), 2);
});

test("a large run is cut, and the page says so", async (context) => {
  const { page, stderr, file } = await open(
    context,
    written(`world = "crowd"
components.mote = { fields = { x = 0.0, y = 0.0, z = 0.0 }, update = "x = random(); y = random(); z = random()" }
entities.mote = { count = 1000, components.mote = {} }
entities.zed = {}`),
    "--for",
    "1h",
  );
  const notices = await page.locator("#notices").innerText();
  assert.match(notices, /about 8 MiB of a run, so this one is cut at frame \d+/);
  assert.match(notices, /701 and their events are left out/);
  assert.match(stderr, /cut at frame/);
  assert.ok(statSync(file).size < 9 << 20);
  assert.equal((await texts(page, "#tree button")).at(-1), "zed");
});
