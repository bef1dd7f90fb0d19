// Headless Chromium and Firefox, as installed on this computer.

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";
import puppeteer from "puppeteer-core";

const CHROMIUM = ["chromium", "chromium-browser"];
/** With these it makes no connections of its own. */
const QUIET = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];

function find(names) {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const found = names
    .flatMap((name) => folders.map((folder) => join(folder, name)))
    .find((path) => existsSync(path));
  if (!found) throw new Error(`no ${names[0]} on PATH`);
  return found;
}

/** Starts a Playwright `Browser`. The caller closes it. */
export const launch = () => chromium.launch({ executablePath: find(CHROMIUM), args: QUIET });

/** Each starts a Puppeteer `Browser`. Playwright cannot drive Firefox's long-term release. */
export const BROWSERS = {
  Chromium: () =>
    puppeteer.launch({
      executablePath: find(CHROMIUM),
      args: process.getuid?.() === 0 ? [...QUIET, "--no-sandbox"] : QUIET,
    }),
  Firefox: () =>
    puppeteer.launch({ browser: "firefox", executablePath: find(["firefox-esr", "firefox"]) }),
};
