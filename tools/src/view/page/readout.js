// The figures: route, memory, frames, events and the cell under the pointer.

import { byId, context, element, make, showError } from "./dom.js";

/** @import {Cell, Probe, Reply, Route, State} from "./api.js" */

const CHART_FRAMES = 180;
const MAX_EVENTS = 6;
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

export class Readout {
  /** In microseconds, the newest last. @type {number[]} */
  #frameTimes = [];
  #repair = "";

  /** @param {State} state @param {Reply[]} replies @param {Route | null} before The route before a change. */
  show(state, replies, before) {
    for (const { events, tick_micros, micros, path } of replies) {
      if (events) this.#frameTimes.push(...(tick_micros ?? [micros]));
      else if (!path) this.#repair = time(micros);
      for (const event of events?.slice(-MAX_EVENTS) ?? []) {
        if (event.message) showError(event.message);
        const when = fixed(state.frames);
        element("events").prepend(make("li", `${when}: ${event.id ?? ""} ${words(event.event)}`));
        element("events").children[MAX_EVENTS]?.remove();
      }
    }
    this.#frameTimes = this.#frameTimes.slice(-CHART_FRAMES);
    showRoute(state.route, before);
    showMemory(state.memory);
    this.#showFrames(state);
  }

  /** @param {State} state */
  #showFrames({ frames, agents, repair, replayLeft, revision }) {
    const sorted = [...this.#frameTimes].sort((a, b) => a - b);
    const [median, longest] = [sorted[sorted.length >> 1], sorted[sorted.length - 1]];
    const rebuilt = [`${fixed(repair.clusters)} clusters`, this.#repair].filter(Boolean);
    fill("frames", {
      Frame: `${fixed(frames)}, with ${fixed(agents)} ${agents === 1 ? "agent" : "agents"}`,
      "Median, longest": longest ? `${time(median)}, ${time(longest)}` : "",
      "Last repair": revision > 0 ? rebuilt.join(", ") : "",
      "Left to replay": replayLeft > 0 ? `${fixed(replayLeft)} lines` : "",
    });
    const chart = byId("frame-chart", HTMLCanvasElement);
    const [pen, bar] = [context(chart), chart.width / CHART_FRAMES];
    chart.hidden = sorted.length === 0;
    pen.clearRect(0, 0, chart.width, chart.height);
    pen.fillStyle = "#5b9dff";
    for (const [index, micros] of this.#frameTimes.entries()) {
      pen.fillRect(index * bar, chart.height, bar - 1, -1 - (chart.height * micros) / longest);
    }
  }
}

/** @param {Route | null} route @param {Route | null} before */
function showRoute(route, before) {
  const cost = route?.cost ?? null;
  const headline = cost === null ? words(route?.status ?? "none yet") : `cost ${fixed(cost, 3)}`;
  element("route-status").textContent = headline + (cost && route?.isEstimate ? " (estimate)" : "");
  element("route-advice").textContent = ADVICE[route?.status ?? ""] ?? "";
  if (!route) return fill("route", {});
  const change = cost !== null && before?.cost ? cost - before.cost : 0;
  fill("route", {
    "Since the change": change ? `${change > 0 ? "+" : ""}${fixed(change, 3)}` : "",
    From: spell(route.ends[0]),
    To: spell(route.ends[1]),
    Time: time(route.micros),
    Expanded: fixed(route.expanded),
    "Chunks loaded": fixed(route.chunksLoaded),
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

/** @param {Probe} probe */
export function showCell({ cell, terrain, cost, height, floors }) {
  const facts = [spell(cell), terrain, cost === null ? "impassable" : `cost ${cost}`];
  if (height !== null) facts.push(`height ${fixed(height, 2)} m`);
  if (floors.some((floor) => floor > 0)) facts.push(`floors ${floors.join(", ")}`);
  element("cell").textContent = facts.join(" · ");
}
