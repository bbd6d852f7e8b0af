// Drives the page in headless Chromium. WORLDNAV names the binary, and CHROMIUM the browser.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";

/** @import {TestContext} from "node:test" */
/** @import {Browser} from "playwright-core" */

export const BINARY = resolve(process.env.WORLDNAV ?? "../target/debug/worldnav");
const FLAGS = [
  "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
  "--disable-component-update", "--disable-sync",
];
const onPath = (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, "chromium"));
const executablePath = process.env.CHROMIUM ?? onPath.find(existsSync);
assert(executablePath || !process.env.CI, "CI needs Chromium");

export const NAME = "<img src=x onerror=alert(1)>";
/** The page is opened with this cell in the middle, at this many pixels a cell. */
const [MIDDLE, SCALE] = [{ x: 48, y: 20 }, 8];

export const skip = !executablePath && "Chromium is not installed";

/** @type {Promise<Browser> | undefined} */
let browser;
export const closeBrowser = async () => (await browser)?.close();

/** @param {TestContext} test */
export function folder(test) {
  const cwd = mkdtempSync(join(tmpdir(), "worldnav-"));
  test.after(() => rmSync(cwd, { recursive: true }));
  return cwd;
}

/** Bakes a level of one file. @param {string} cwd @param {string} name @param {string} text */
export function bake(cwd, name, text, keys = "") {
  writeFileSync(join(cwd, name), text);
  const toml = `name = "${NAME}"\n${keys}\n[[source]]\npath = "${name}"\n[profile.wide]\nradius = 1.5\nmax_slope = 10\n`;
  writeFileSync(join(cwd, "world.toml"), toml);
  execFileSync(BINARY, ["bake", "world.toml", "-o", "world"], { cwd, stdio: "pipe" });
  return cwd;
}

/** Bakes 96 × 40 cells in equal rows. @param {string} cwd */
export const bakeMeadow = (cwd, row = ".".repeat(96)) =>
  bake(cwd, "meadow.map", `type octile\nheight 40\nwidth 96\nmap\n${`${row}\n`.repeat(40)}`);

/** @param {TestContext} test @param {string} cwd @param {string[]} options */
export async function serve(test, cwd, options) {
  const server = spawn(BINARY, ["view", "world", ...options], { cwd });
  test.after(() => server.kill());
  /** @type {string[]} */
  const [address] = await once(createInterface(server.stdout), "line");
  return { server, address };
}

/** Serves the world in `cwd`, and opens the page. @param {TestContext} test @param {string[]} [options] */
export async function open(test, cwd = bakeMeadow(folder(test)), options = []) {
  const { server, address } = await serve(test, cwd, ["--port", "0", ...options]);
  return { server, address, cwd, ...(await openTab(test, address)) };
}

/** @param {TestContext} test @param {string} address */
export async function openTab(test, address) {
  browser ??= chromium.launch({ executablePath, args: FLAGS });
  const page = await (await browser).newPage({ viewport: { width: 1280, height: 800 } });
  page.setDefaultTimeout(120_000);
  /** @type {string[]} */
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("request", (it) => it.url().startsWith(address) || faults.push(it.url()));
  test.after(async () => {
    await page.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(`${address}#${MIDDLE.x},${MIDDLE.y},${SCALE}`);
  const settle = () => page.locator("#map[aria-busy=false]").waitFor();
  await settle();

  /** @param {number[]} cell @returns {Promise<[number, number]>} */
  async function pixel([x, y]) {
    const box = await page.locator("#map").boundingBox();
    assert(box);
    const [dx, dy] = [x + 0.5 - MIDDLE.x, y + 0.5 - MIDDLE.y];
    return [box.x + box.width / 2 + dx * SCALE, box.y + box.height / 2 + dy * SCALE];
  }
  /** With the tool of `key`. A drag that stays on one cell is a click. @param {string} key @param {number[][]} cells */
  async function drag(key, ...cells) {
    await page.keyboard.press(key);
    await page.mouse.move(...(await pixel(cells[0])));
    await page.mouse.down();
    for (const cell of cells) await page.mouse.move(...(await pixel(cell)));
    await page.mouse.up();
  }
  /** Waits until an element shows `text`. @param {string} id @param {string | RegExp} text */
  const shows = (id, text) => page.locator(id).filter({ hasText: text }).waitFor();
  /** The colour on the screen. @param {number[]} cell */
  async function color(cell) {
    await settle();
    return page.locator("#map").evaluate((/** @type {HTMLCanvasElement} */ canvas, [x, y]) => {
      const { left, top } = canvas.getBoundingClientRect();
      return [...(canvas.getContext("2d")?.getImageData(x - left, y - top, 1, 1).data ?? [])];
    }, await pixel(cell));
  }
  /** Points at a cell, and gives what the bottom line says of it. @param {number[]} cell */
  async function probe(cell) {
    await settle();
    await page.mouse.move(...(await pixel([0, 0])));
    await shows("#cell", /^\[0, 0[,\]]/);
    await page.mouse.move(...(await pixel(cell)));
    await shows("#cell", new RegExp(`^\\[${cell.join(", ")}[,\\]]`));
    return page.locator("#cell").innerText();
  }
  return { page, drag, shows, color, probe };
}
