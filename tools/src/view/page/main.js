// Ties the page together: sends what the user does, and draws what the server answers.

import { getCell, getWorld, latestOnly, postAction } from "./api.js";
import { Camera, centreOf } from "./camera.js";
import { byId, element, input, select, showError } from "./dom.js";
import { Painter } from "./painter.js";
import { pressControl, setUpPanel, settings, showLegend } from "./panel.js";
import { setUpPlayback } from "./playback.js";
import { Pointer } from "./pointer.js";
import { Readout, showCell } from "./readout.js";
import { ShapeFeed } from "./shapes.js";
import { Tiles } from "./tiles.js";

/** @import {Cell, Look, Point, Route, State, Style} from "./api.js" */

/** In pixels: the least side of a chunk or cluster that is drawn, and of one that is chosen. */
const [LEAST_SQUARE, GOOD_CLUSTER] = [10, 70];
const SNAP_PIXELS = 6;
const FLASH_MILLISECONDS = 1200;
const GRAPH_LAYERS = ["edges", "portals"];
/** @type {Record<string, [number, number]>} */
const ARROWS = { ArrowLeft: [80, 0], ArrowRight: [-80, 0], ArrowUp: [0, 80], ArrowDown: [0, -80] };

window.onunhandledrejection = (event) => showError(event.reason);
const world = await getWorld();
let { state } = await postAction({ action: "look" });
/** The start that waits for its goal. @type {Cell | undefined} */
let start;
/** The route before the last change, and its lines. @type {{route: Route, lines: number[]} | undefined} */
let former;
let [actionsDone, actionsPending, repairedAt] = [0, 0, -Infinity];
let queue = Promise.resolve(true);
let isDrawDue = false;

const canvas = byId("map", HTMLCanvasElement);
const camera = new Camera(canvas, world.bounds, redraw);
const painter = new Painter(canvas, camera);
const readout = new Readout();
const [graph, live] = [new ShapeFeed(redraw), new ShapeFeed(redraw)];
const refreshMemory = latestOnly(async () => {
  await new Promise((resume) => setTimeout(resume, 250));
  await act({ action: "look" });
}, showError);
const tiles = new Tiles(camera, () => {
  redraw();
  refreshMemory();
});
const pointer = new Pointer(canvas, camera, {
  ends,
  moveEnd: latestOnly(moveEnd, showError),
  hover: latestOnly(async (at) => showCell(await getCell(at, settings.viewpoint())), showError),
  click,
  stroke,
  redraw,
});

/**
 * Sends `action` after those before it, and says whether it worked.
 * @param {{action: string} & Record<string, unknown>} action
 */
function act(action) {
  actionsPending++;
  queue = queue.then(async () => {
    const answer = await postAction(action).catch(showError);
    if (action.action !== "look") actionsDone++;
    if (answer) {
      adopt(answer.state);
      readout.show(state, answer.replies, former?.route ?? null);
    }
    actionsPending--;
    redraw();
    return Boolean(answer);
  });
  return queue;
}

/** @param {State} next */
function adopt(next) {
  if (next.revision !== state.revision) {
    // A change anywhere may join or part islands everywhere.
    const isLocal = next.revision === state.revision + 1 && !wantedLayers().includes("islands");
    tiles.invalidate(isLocal ? next.repair.area : null);
    repairedAt = performance.now();
    const lines = live.shapes.lines[world.styles.findIndex((style) => style.name === "Route")];
    former = state.route ? { route: state.route, lines: (!state.agents && lines) || [] } : undefined;
  }
  if (JSON.stringify(next.route?.ends) !== JSON.stringify(former?.route.ends)) former = undefined;
  if (next.route && next.replayLeft < state.replayLeft) {
    select("profile").value = `${next.route.profile}`;
  }
  state = next;
  element("find").toggleAttribute("disabled", !state.firstAgent);
}

/** @returns {Cell[]} */
function ends() {
  return start ? [start] : (state.route?.ends ?? []);
}

/** From afar nobody can aim at one cell, so a passable one close by will do. @param {Point} at */
async function cellAt(at) {
  const snap = Math.min(Math.floor(SNAP_PIXELS / camera.scale), 255);
  return (await getCell(at, settings.viewpoint(), snap)).cell;
}

/** @param {Cell[]} cells */
async function route([from, to]) {
  const { profile } = settings.viewpoint();
  former = undefined;
  start = to ? undefined : from;
  redraw();
  if (to) await act({ action: "route", from, to, profile, ...settings.route() });
}

/** @param {number} index @param {Point} to */
async function moveEnd(index, to) {
  const [cell, cells] = [await cellAt(to), [...ends()]];
  cells[Math.min(index, cells.length)] = cell;
  await route(cells);
}

let clicks = Promise.resolve();

/** Clicks take turns, since the second must know of the first. @param {Point} at */
function click(at) {
  const send = async () => void (await act({ action: "send", to: await cellAt(at) }));
  const job = settings.tool() === "send" ? send : () => moveEnd(1, at);
  clicks = clicks.then(job).catch(showError);
}

/** @param {Point[]} points */
async function stroke(points) {
  const [tool, { profile, floor }] = [settings.tool(), settings.viewpoint()];
  const brushed = { points, width: settings.brush() };
  if (tool === "paint") act({ action: tool, stroke: brushed, floor, cost: settings.cost() });
  if (tool === "erase") act({ action: tool, stroke: brushed });
  if (tool === "spawn") {
    const [at, to = state.route?.ends[1]] = await Promise.all(points.map(cellAt));
    act({ action: tool, at, to, profile, ...settings.agents() });
  }
}

/** The ends of a route whose goal is cut off. */
function cutOff() {
  return state.route?.status === "unreachable" ? state.route.ends : undefined;
}

function wantedLayers() {
  return [...new Set([...settings.layers(), ...(cutOff() ? ["islands"] : [])])];
}

/** @param {number} level */
function clusterPixels(level) {
  return 32 * 4 ** level * camera.scale;
}

function chooseLevel() {
  let level = 0;
  while (level < world.topLevel - 1 && clusterPixels(level) < GOOD_CLUSTER) level++;
  return settings.level() ?? level;
}

/** @param {string} layer */
function isTooFarFor(layer) {
  if (GRAPH_LAYERS.includes(layer)) return clusterPixels(chooseLevel()) < LEAST_SQUARE;
  if (layer === "chunks") return world.chunkSize * camera.scale < LEAST_SQUARE / 2;
  return tiles.isTooFarFor(layer);
}

function redraw() {
  if (!isDrawDue) requestAnimationFrame(draw);
  isDrawDue = true;
  canvas.ariaBusy = "true";
}

function draw() {
  isDrawDue = false;
  const layers = wantedLayers().filter((layer) => !isTooFarFor(layer));
  /** @param {(layer: string) => boolean} has @returns {Look} */
  const look = (has) => ({ ...settings.viewpoint(), layers: layers.filter(has) });
  const isGraph = (/** @type {string} */ layer) => GRAPH_LAYERS.includes(layer);
  const area = camera.visible(100);
  graph.update(area, { ...look(isGraph), level: chooseLevel() }, state.revision);
  live.update(area, look((layer) => !isGraph(layer) && !Tiles.carries(layer)), actionsDone);

  painter.begin();
  painter.terrain(tiles.update({ ...look(Tiles.carries), islandsOf: cutOff() }));
  const flash = 1 - (performance.now() - repairedAt) / FLASH_MILLISECONDS;
  if (flash > 0 && layers.includes("repair")) {
    painter.areas(state.repair.leaves, `rgb(255 200 0 / ${0.45 * flash})`);
    redraw();
  }
  if (former && layers.includes("routes")) painter.lines(former.lines, "#d6283950", 2);
  painter.shapes([graph.shapes, live.shapes], world.styles);
  drawMarks();
  explain(layers);
  const isLoading = [tiles, graph, live].some((source) => source.isLoading);
  canvas.ariaBusy = `${isLoading || actionsPending > 0 || isDrawDue}`;
}

function drawMarks() {
  for (const { at, name } of world.markers) painter.pin(at, "#148c46", name);
  ends().forEach((cell, index) => painter.pin(cell, ["#145adc", "#d62839"][index]));
  const tool = settings.tool();
  const width = tool === "spawn" ? 3 : Math.max(settings.brush() * camera.scale, 3);
  painter.stroke(pointer.points, tool === "paint" ? "#e6197da0" : "#145adc80", width);
  painter.scaleBar();
}

/** Says what the colours mean, and what is left out. @param {string[]} layers Those on show. */
function explain(layers) {
  /** @param {Style} style @param {number} index */
  const isShown = ({ layer, name }, index) => {
    if (!layers.includes(layer)) return false;
    if (layer === "islands") return (name === "Island") === !cutOff();
    const isIn = (/** @type {ShapeFeed} */ { shapes }) =>
      shapes.lines[index]?.length > 0 || shapes.quads[index]?.length > 0;
    return layer === "cells" || [graph, live].some(isIn);
  };
  showLegend(world, world.styles.filter(isShown));
  select("level").options[0].text = settings.level() === null ? `auto: ${chooseLevel()}` : "auto";
  const hidden = wantedLayers().filter(isTooFarFor);
  const notes = [
    hidden.length > 0 && `Zoom in to see ${hidden.join(" and ")}.`,
    (graph.shapes.truncated || live.shapes.truncated) && "Too much to draw: zoom in to see it all.",
    tiles.isLoading && "Loading…",
  ].filter(Boolean);
  Object.assign(element("notice"), { textContent: notes.join(" "), hidden: notes.length === 0 });
}

/** @param {Point} at */
function visit(at) {
  camera.moveTo(at, Math.max(camera.scale, 6));
}

input("goto").onchange = () => {
  const text = input("goto").value;
  const [x, y] = text.match(/-?\d+(\.\d+)?/g)?.map(Number) ?? [];
  const at = world.markers.find((marker) => marker.name === text)?.at ?? { x, y };
  if (at.y !== undefined) visit(centreOf(at));
  else if (text) showError(`"${text}" is no marker, and no pair of coordinates.`);
};
for (const id of ["mode", "partial", "profile"]) element(id).onchange = () => route(ends());
element("zoom-in").onclick = () => camera.zoom(2);
element("zoom-out").onclick = () => camera.zoom(0.5);
element("fit").onclick = () => camera.fit();
element("find").onclick = () => state.firstAgent && visit(state.firstAgent);
element("clear").onclick = () => act({ action: "clear" });
window.onhashchange = () => camera.open();
window.onkeydown = (event) => {
  const isTyping = event.target instanceof Element && event.target.matches("#goto, [type=number]");
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "Escape") {
    start = undefined;
    pointer.cancel();
    act({ action: "hide_route" });
  } else if (event.key in ARROWS && event.target === document.body) {
    camera.pan(...ARROWS[event.key]);
  } else {
    pressControl(event);
  }
};
setUpPlayback(async (frames) => {
  const wasReplaying = state.replayLeft > 0;
  return (await act({ action: "tick", frames })) && !(wasReplaying && state.replayLeft === 0);
});
setUpPanel(world, redraw);
select("profile").value = `${state.route?.profile ?? 0}`;
readout.show(state, [], null);
new ResizeObserver(redraw).observe(canvas);
camera.open(world.markers[0]?.at);
