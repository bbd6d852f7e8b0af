import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, describe, it } from "node:test";
import { BINARY, NAME, bake, bakeMeadow, closeBrowser, folder, open, openTab, serve, skip } from "./support.js";

/** @import {TestContext} from "node:test" */

after(closeBrowser);

describe("the viewer", { skip }, () => {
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
    const box = await page.locator("#events").boundingBox();
    assert(box && box.y + box.height < 770, "the events are below the fold");
  });

  it("keeps its keys after a control was used", async (test) => {
    const { page, drag, shows } = await open(test);
    await drag("r", [10, 20]);
    await drag("r", [20, 20]);
    await shows("#route-status", "cost 10.000");
    await page.focus("#mode");
    await page.keyboard.press("ArrowDown");
    await page.waitForURL(/#48.0,30.0/);
    assert.equal(await page.inputValue("#mode"), "full");
    await page.check("[value=chunks]");
    await page.keyboard.press("Space");
    await shows("#play", "Pause");
    assert(await page.isChecked("[value=chunks]"));
    await page.click("#goto");
    await page.keyboard.press("Escape");
    await page.keyboard.press("Space");
    await shows("#play", "Play");
    await shows("#route-status", "cost 10.000");
  });

  it("replays a script step by step", async (test) => {
    const cwd = bakeMeadow(folder(test));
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
    const cwd = bakeMeadow(folder(test));
    const [chunk] = readdirSync(join(cwd, "world", "chunks"));
    writeFileSync(join(cwd, "world", "chunks", chunk), "junk");
    const { shows } = await open(test, cwd);
    await shows("#error", chunk);
  });
});

describe("brushes", { skip }, () => {
  it("lay one cost, however a stroke winds and crosses", async (test) => {
    const { page, drag, probe } = await open(test);
    await page.keyboard.press("p");
    await page.selectOption("#effect", "3");
    const loop = [[20, 20], [23, 20], [26, 21], [26, 24], [23, 24], [23, 17]];
    await drag("p", ...loop);
    await drag("p", [18, 20], [22, 20]);
    for (const cell of loop) assert.match(await probe(cell), /cost 3$/);
    assert.match(await probe([30, 20]), /cost 1$/);
  });

  it("erase only what they touch, and are undone", async (test) => {
    const { page, drag, shows, probe } = await open(test);
    const walls = async () => [await probe([30, 6]), await probe([20, 20])].map((it) => it.includes("obstacle"));
    await drag("a", [15, 15]);
    await shows("#frames", "12 agents");
    await drag("p", [30, 6]);
    await drag("p", [20, 20]);
    await drag("e", [5, 5], [35, 35]);
    assert.deepEqual(await walls(), [true, false]);
    assert.doesNotMatch(await page.locator("#frames").innerText(), /12 agents/);
    await page.keyboard.press("Control+z");
    assert.deepEqual(await walls(), [true, true]);
    await shows("#frames", "12 agents");
    for (let edit = 0; edit < 3; edit++) await page.keyboard.press("Control+z");
    assert.deepEqual(await walls(), [false, false]);
    await shows("#frames", "with 0 agents");
    assert(await page.isDisabled("#undo"));
  });
});

describe("floors", { skip }, () => {
  /** A deck 4 m over the middle of a field, with a ramp at each end. @param {TestContext} test */
  function bakeBridge(test) {
    /** Each has its west and east, its north and south, and its heights in the west and east. */
    const faces = [[0, 96, 0, 40, 0, 0], [24, 40, 16, 24, 0, 4], [40, 56, 16, 24, 4, 4], [56, 72, 16, 24, 4, 0]];
    const obj = faces.map(([x0, x1, z0, z1, west, east]) =>
      `v ${x0} ${west} ${z0}\nv ${x0} ${west} ${z1}\nv ${x1} ${east} ${z1}\nv ${x1} ${east} ${z0}\nf -4 -3 -2 -1\n`);
    return bake(folder(test), "bridge.obj", obj.join(""), "cell_size = 1");
  }
  const RED = [214, 40, 57, 255];

  it("are offered only where there are any", async (test) => {
    const cwd = bakeMeadow(folder(test));
    const platform = { op: "obstacle", id: "platform", rect: [4, 4, 9, 9], ground: "ground", layer: 1 };
    writeFileSync(join(cwd, "ops.jsonl"), `${JSON.stringify(platform)}\n{"op": "commit"}`);
    const { page } = await open(test, cwd, ["--script", "ops.jsonl"]);
    assert(!(await page.isVisible("#cut")) && !(await page.isVisible("#floor")));
    await page.click("#step");
    await page.locator("#floor").waitFor();
    assert.deepEqual(await page.locator("#floor option").allTextContents(), ["top", "0", "1"]);
    assert(!(await page.isVisible("#cut")));
  });

  it("cover the routes under them, and are cut away with their own", async (test) => {
    const { page, drag, shows, color, probe } = await open(test, bakeBridge(test));
    await drag("r", [48, 5]);
    await drag("r", [48, 35]);
    await shows("#legend", "under a floor");
    assert.deepEqual(await color([48, 10]), RED);
    assert.notDeepEqual(await color([48, 20]), RED);
    assert.match(await probe([48, 20]), /\(48.5, 4, 20.5\).*floors at 0.00, 4.00 m/);
    await page.keyboard.press("PageDown");
    await shows("#cell", "(48.5, 0, 20.5)");
    assert.deepEqual(await color([48, 20]), RED);

    await page.keyboard.press("PageUp");
    await shows("#cell", "(48.5, 4, 20.5)");
    await page.keyboard.press("Escape");
    await shows("#route-status", "none yet");
    await drag("r", [10, 20]);
    await drag("r", [52, 20]);
    await shows("#route", "[52, 20, 1]");
    assert.deepEqual(await color([45, 20]), RED);
    await page.fill("#cut", "1.5");
    await page.keyboard.press("Enter");
    assert.deepEqual([await color([15, 20]), await color([45, 20])], [RED, await color([45, 5])]);
    await shows("#legend", "on another floor");
  });

  it("are painted and erased one at a time, and say why a cell is closed", async (test) => {
    const { page, drag, shows, probe } = await open(test, bakeBridge(test));
    await drag("p", [48, 10], [48, 30]);
    for (const y of [12, 20]) assert.match(await probe([48, y]), /under an obstacle/);
    await drag("a", [43, 20]);
    await shows("#frames", "12 agents");
    await page.fill("#cut", "1.5");
    await page.keyboard.press("Enter");
    assert.match(await probe([48, 20]), /cost 1/);
    assert.match(await probe([27, 20]), /cost 1/);
    await drag("e", [41, 20], [55, 20]);
    await page.fill("#cut", "");
    await page.keyboard.press("Enter");
    assert.match(await probe([48, 20]), /under an obstacle/);
    await shows("#frames", "12 agents");
    await page.selectOption("#profile", "wide");
    assert.match(await probe([44, 16]), /too near a ledge/);
    assert.match(await probe([34, 20]), /impassable: too steep/);
  });
});

describe("reloading", { skip }, () => {
  it("keeps the controls, and a second tab follows the first", async (test) => {
    const { page, address, drag, shows } = await open(test);
    const other = await openTab(test, address);
    await page.selectOption("#mode", "exact");
    await page.check("#partial");
    await page.check("[value=portals]");
    await drag("r", [10, 20]);
    await drag("r", [20, 20]);
    await other.shows("#route-status", "cost 10.000");
    await page.reload();
    await shows("#route-status", "cost 10.000");
    assert(await page.isChecked("[value=portals]"));
    for (const tab of [page, other.page]) {
      assert.deepEqual([await tab.inputValue("#mode"), await tab.isChecked("#partial")], ["exact", true]);
    }
  });

  it("follows a new bake, and a server that starts again", async (test) => {
    const { cwd, server, address, drag, shows } = await open(test);
    await drag("r", [10, 20]);
    await drag("r", [80, 20]);
    await shows("#route-status", "cost 70.000");
    bakeMeadow(cwd, `${".".repeat(50)}@${".".repeat(45)}`);
    await shows("#route-status", "unreachable");
    server.kill();
    await once(server, "exit");
    await shows("#notice", "doesn't answer");
    await serve(test, cwd, ["--port", new URL(address).port]);
    await shows("#route-status", "none yet");
  });
});
