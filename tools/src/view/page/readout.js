// The figures: route, memory, frames, events and the cell under the pointer.

import { centreOf } from "./camera.js";
import { byId, context, element, make } from "./dom.js";
import { relief } from "./floors.js";
import { toEngine } from "./units.js";

/** @import {Cell, Probe, Route, State, World} from "./api.js" */

const CHART_FRAMES = 180;
/** @type {Record<string, string>} */
const ADVICE = {
  unreachable:
    "Violet is the start's island and orange the goal's. If both are violet, a one-way link parts them.",
  partial: "The goal can't be reached, so the route ends as near to it as it can.",
  start_blocked: "This profile can't stand on the start. Point at the cell to see why.",
  goal_blocked: "This profile can't stand on the goal. Point at the cell to see why.",
  out_of_bounds: "An end lies outside the world.",
};

/** @param {number} value */
const fixed = (value, digits = 0) =>
  value.toLocaleString("en", { minimumFractionDigits: digits, maximumFractionDigits: digits });
/** @param {number} micros */
const time = (micros) => (micros < 1000 ? `${fixed(micros, 1)} µs` : `${fixed(micros / 1000, 2)} ms`);
/** @param {number} bytes */
const megabytes = (bytes) => `${fixed(bytes / 2 ** 20, 1)} MB`;
/** @param {Cell} cell */
const spell = ({ x, y, layer }) => (layer > 0 ? `[${x}, ${y}, ${layer}]` : `[${x}, ${y}]`);
/** @param {string} name */
const words = (name) => name.replaceAll("_", " ");

/** Fills a list with the rows that have a value. @param {string} id @param {Record<string, string>} rows */
function fill(id, rows) {
  const shown = Object.entries(rows).filter(([, value]) => value);
  element(id).replaceChildren(...shown.flatMap(([name, it]) => [make("dt", name), make("dd", it)]));
}

/** @param {World} world @param {Cell} cell @param {number | null} height */
function position(world, cell, height) {
  const numbers = toEngine(world, centreOf(cell), height ?? 0).map((it) => Number(it.toFixed(2)));
  return `(${numbers.join(", ")})`;
}

/** @param {World} world @param {State} state @param {Route | null} before The route before a change. */
export function showState(world, state, before) {
  showRoute(world, state.route, before);
  showMemory(state.memory);
  showFrames(state);
  const events = state.log.events.map(({ frame, id, event, message }) =>
    make("li", `${fixed(frame)}: ${id ?? ""} ${words(event)} ${message ?? ""}`),
  );
  element("events").replaceChildren(...events.reverse());
}

/** @param {State} state */
function showFrames({ frames, agents, repair, replayLeft, revision, log }) {
  const sorted = [...log.frameMicros].sort((a, b) => a - b);
  const [median, longest] = [sorted[sorted.length >> 1], sorted[sorted.length - 1]];
  const rebuilt = [`${fixed(repair.clusters)} clusters`, log.commitMicros && time(log.commitMicros)];
  fill("frames", {
    Frame: `${fixed(frames)}, with ${fixed(agents)} ${agents === 1 ? "agent" : "agents"}`,
    "Median, longest": longest ? `${time(median)}, ${time(longest)}` : "",
    "Last repair": revision > 0 ? rebuilt.filter(Boolean).join(", ") : "",
    "Left to replay": replayLeft > 0 ? `${fixed(replayLeft)} lines` : "",
  });
  const chart = byId("frame-chart", HTMLCanvasElement);
  const [pen, bar] = [context(chart), chart.width / CHART_FRAMES];
  chart.hidden = sorted.length === 0;
  pen.clearRect(0, 0, chart.width, chart.height);
  pen.fillStyle = "#5b9dff";
  for (const [index, micros] of log.frameMicros.entries()) {
    pen.fillRect(index * bar, chart.height, bar - 1, -1 - (chart.height * micros) / longest);
  }
}

/** @param {World} world @param {Route | null} route @param {Route | null} before */
function showRoute(world, route, before) {
  const cost = route?.cost ?? null;
  const headline = cost === null ? words(route?.status ?? "none yet") : `cost ${fixed(cost, 3)}`;
  element("route-status").textContent = headline + (cost && route?.isEstimate ? " (estimate)" : "");
  element("route-advice").textContent = ADVICE[route?.status ?? ""] ?? "";
  if (!route) return fill("route", {});
  const change = cost !== null && before?.cost ? cost - before.cost : 0;
  const [From, To] = route.ends.map((end, i) => `${spell(end)} ${position(world, end, route.heights[i])}`);
  fill("route", {
    Change: change ? `${change > 0 ? "+" : ""}${fixed(change, 3)}` : "",
    From,
    To,
    Time: time(route.micros),
    Search: `${fixed(route.expanded)} expanded, ${fixed(route.chunksLoaded)} chunks loaded`,
  });
}

/** @param {State["memory"]} memory */
function showMemory({ game, pictures, budget, residentChunks, loads, evictions, pictureLoads }) {
  byId("memory-bar", HTMLMeterElement).value = (game + pictures) / Math.max(budget, 1);
  fill("memory", {
    "In use": `${megabytes(game + pictures)} of ${megabytes(budget)}`,
    Navigation: `${megabytes(game)}, ${fixed(residentChunks)} chunks`,
    "Loads, evictions": `${fixed(loads)}, ${fixed(evictions)}`,
    "This picture": `${megabytes(pictures)}, ${fixed(pictureLoads)} loads`,
  });
}

/** @param {World} world @param {Probe} probe */
export function showCell(world, { cell, terrain, cost, obstruction, height, heights }) {
  const verdict = cost === null ? `impassable: ${obstruction}` : `cost ${cost}`;
  const facts = [`${spell(cell)} ${position(world, cell, height)}`];
  // A bake keeps nothing of a mesh's steep faces and insides, so they can't be told apart.
  const isVoid = terrain === "blocked" && height === null && obstruction?.includes("terrain");
  if (!isVoid) facts.push(terrain, verdict);
  else facts.push(relief.hasHeights ? "no floor: empty, solid or too steep" : "blocked");
  if (heights.length > 1) facts.push(`floors at ${heights.map((it) => fixed(it, 2)).join(", ")} m`);
  else if (height !== null) facts.push(`height ${fixed(height, 2)} m`);
  element("cell").textContent = facts.join(" · ");
}
