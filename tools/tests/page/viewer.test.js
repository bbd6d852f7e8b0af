// Drives the page in headless Chromium. WORLDNAV names the binary, and CHROMIUM the browser.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { after, before, describe, it } from "node:test";
import { chromium } from "playwright-core";

/** @import {TestContext} from "node:test" */
/** @import {Browser} from "playwright-core" */

const BINARY = resolve(process.env.WORLDNAV ?? "../target/debug/worldnav");
const FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking"];
const onPath = (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, "chromium"));
const executablePath = process.env.CHROMIUM ?? onPath.find(existsSync);
assert(executablePath || !process.env.CI, "CI needs Chromium");

const NAME = "<img src=x onerror=alert(1)>";
/** The page is opened with this cell in the middle, at this many pixels a cell. */
const [MIDDLE, SCALE] = [{ x: 48, y: 20 }, 8];

describe("the viewer", { skip: !executablePath && "Chromium is not installed" }, () => {
  /** @type {Browser} */
  let browser;
  before(async () => {
    browser = await chromium.launch({ executablePath, args: FLAGS });
  });
  after(() => browser.close());

  /** Bakes a meadow of 96 × 40 cells. @param {TestContext} test */
  function bake(test) {
    const cwd = mkdtempSync(join(tmpdir(), "worldnav-"));
    test.after(() => rmSync(cwd, { recursive: true }));
    const rows = `${".".repeat(96)}\n`.repeat(40);
    writeFileSync(join(cwd, "meadow.map"), `type octile\nheight 40\nwidth 96\nmap\n${rows}`);
    const toml = `name = "${NAME}"\n[[source]]\npath = "meadow.map"\n[profile.wide]\nradius = 1.5\n`;
    writeFileSync(join(cwd, "world.toml"), toml);
    execFileSync(BINARY, ["bake", "world.toml", "-o", "world"], { cwd, stdio: "pipe" });
    return cwd;
  }

  /** Serves the world in `cwd`, and opens the page. @param {TestContext} test @param {string[]} [options] */
  async function open(test, cwd = bake(test), options = []) {
    const server = spawn(BINARY, ["view", "world", "--port", "0", ...options], { cwd });
    test.after(() => server.kill());
    const [address] = await once(createInterface(server.stdout), "line");
    const page = await browser.newPage({ viewport: { width: 1200, height: 700 } });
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
    /** With the tool of `key`. A drag that stays on one cell is a click. @param {string} key @param {number[]} from */
    async function drag(key, from, to = from) {
      await page.keyboard.press(key);
      await page.mouse.move(...(await pixel(from)));
      await page.mouse.down();
      await page.mouse.move(...(await pixel(to)));
      await page.mouse.up();
    }
    /** Waits until an element shows `text`. @param {string} id @param {string} text */
    const shows = (id, text) => page.locator(id).filter({ hasText: text }).waitFor();
    /** The colour on the screen. @param {number[]} cell */
    async function color(cell) {
      await settle();
      return page.locator("#map").evaluate((/** @type {HTMLCanvasElement} */ canvas, [x, y]) => {
        const { left, top } = canvas.getBoundingClientRect();
        return [...(canvas.getContext("2d")?.getImageData(x - left, y - top, 1, 1).data ?? [])];
      }, await pixel(cell));
    }
    return { page, address, cwd, drag, shows, color };
  }

  it("routes round a painted wall, shows islands, and records it all", async (test) => {
    const { page, address, cwd, drag, shows, color } = await open(test);
    assert.equal(await page.locator("h1").textContent(), NAME);
    assert.equal(await page.locator("img").count(), 0);
    await page.selectOption("#mode", "exact");
    await drag("r", [10, 20]);
    await drag("r", [80, 20]);
    await shows("#route-status", "cost 70.000");
    const ground = await color([45, 5]);

    // Three cells thick, down to row 29: the way round has 20 diagonal steps.
    await drag("p", [45, 0], [45, 28]);
    await shows("#route-status", `cost ${(50 + 20 * Math.SQRT2).toFixed(3)}`);
    assert.deepEqual(await color([45, 5]), [74, 72, 78, 255]);

    await drag("p", [45, 30], [45, 39]);
    await shows("#route-status", "unreachable");
    const [west, east] = [await color([20, 5]), await color([70, 5])];
    assert(west[2] > ground[2] && east[0] > ground[0], `islands of ${west} and ${east}`);

    await drag("e", [45, 10]);
    await shows("#route-status", "cost 70.000");
    assert.deepEqual(await color([45, 5]), ground);

    const input = await (await fetch(`${address}recording.jsonl`)).text();
    const replies = `${execFileSync(BINARY, ["run", "world"], { cwd, input })}`.trim().split("\n");
    const routes = replies.map((line) => JSON.parse(line)).filter((reply) => reply.path);
    assert.deepEqual(routes.map((it) => it.cost?.toFixed(3)), ["70.000", "78.284", undefined, "70.000"]);
  });

  it("asks again for another profile", async (test) => {
    const { page, drag, shows } = await open(test);
    await drag("r", [10, 20]);
    await drag("r", [10, 0]);
    await shows("#route-status", "cost 20.000");
    await page.selectOption("#profile", "wide");
    await shows("#route-status", "goal blocked");
  });

  it("steps and plays agents", async (test) => {
    const { page, drag, shows } = await open(test);
    await drag("a", [10, 20], [24, 20]);
    await shows("#frames", "0, with 12 agents");
    await page.click("#step");
    await shows("#frames", "1, with 12 agents");
    await page.click("#play");
    await shows("#events", "arrived");
  });

  it("replays a script step by step", async (test) => {
    const cwd = bake(test);
    const route = { op: "route", from: [0, 0], to: [9, 0] };
    const ops = [route, { op: "obstacle", id: "crate", rect: [9, 0, 9, 0] }, { op: "commit" }, route];
    writeFileSync(join(cwd, "bug.jsonl"), ops.map((op) => JSON.stringify(op)).join("\n"));
    const { page, shows } = await open(test, cwd, ["--script", "bug.jsonl"]);
    await page.click("#step");
    await shows("#route-status", "cost 9.000");
    await page.click("#step");
    await shows("#route-status", "goal blocked");
  });

  it("names a damaged chunk", async (test) => {
    const cwd = bake(test);
    const [chunk] = readdirSync(join(cwd, "world", "chunks"));
    writeFileSync(join(cwd, "world", "chunks", chunk), "junk");
    const { shows } = await open(test, cwd);
    await shows("#error", chunk);
  });
});
