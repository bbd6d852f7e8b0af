// Ties the page together: sends what the user does, and draws what the server answers.

import { getCell, getWorld, latestOnly, postAction } from "./api.js";
import { Camera, centreOf } from "./camera.js";
import { byId, css, element, input, select, showError } from "./dom.js";
import { relief, stepFloor } from "./floors.js";
import { setUpKeys } from "./keys.js";
import { PINS, showLegend } from "./legend.js";
import { Painter } from "./painter.js";
import { setUpPanel, settings, showRouteOptions } from "./panel.js";
import { setUpPlayback } from "./playback.js";
import { Pointer } from "./pointer.js";
import { showCell, showState } from "./readout.js";
import { Session } from "./session.js";
import { ShapeFeed } from "./shapes.js";
import { Tiles } from "./tiles.js";
import { fromEngine } from "./units.js";

/** @import {Cell, Look, Point, Route, State, Style} from "./api.js" */
/** @import {Entry} from "./legend.js" */

/** In pixels: the least side of a chunk or cluster that is drawn, and of one that is chosen. */
const [LEAST_SQUARE, GOOD_CLUSTER] = [10, 70];
const SNAP_PIXELS = 6;
const FLASH_MILLISECONDS = 1200;
const GRAPH_LAYERS = ["edges", "portals"];
const PAN_PIXELS = 80;

window.onunhandledrejection = (event) => showError(event.reason);
const world = await getWorld();
let { state } = await postAction({ action: "look" });
const session = new Session(world.session, state, adopt);
/** The start that waits for its goal. @type {Cell | undefined} */
let start;
/** The route before the last change, and its lines. @type {{route: Route, lines: number[]} | undefined} */
let former;
/** Where the pointer was last over the map. @type {Point | undefined} */
let pointedAt;
let repairedAt = -Infinity;
let isDrawDue = false;

const canvas = byId("map", HTMLCanvasElement);
const camera = new Camera(canvas, world.bounds, redraw);
const painter = new Painter(canvas, camera);
const [graph, live] = [new ShapeFeed(redraw), new ShapeFeed(redraw)];
const tiles = new Tiles(camera, redraw);
const probe = latestOnly(async (/** @type {Point | undefined} */ at) => {
  pointedAt = at;
  if (at) showCell(world, await getCell(at, settings.viewpoint()));
}, showError);
const pointer = new Pointer(canvas, camera, {
  ends,
  moveEnd: latestOnly(moveEnd, showError),
  hover: probe,
  click,
  stroke,
  redraw,
});

/** @type {Session["act"]} */
function act(action) {
  redraw();
  return session.act(action);
}

/** Follows the server's state. */
function adopt() {
  const next = session.state;
  if (next.revision !== state.revision) {
    probe(pointedAt);
    // A change anywhere may join or part islands everywhere.
    const isLocal = next.revision === state.revision + 1 && !wantedLayers().includes("islands");
    tiles.invalidate(isLocal ? next.repair.area : null);
    repairedAt = performance.now();
    const lines = live.shapes.lines[world.styles.findIndex((style) => style.name === "Route")];
    former = state.route ? { route: state.route, lines: (!state.agents && lines) || [] } : undefined;
  }
  if (JSON.stringify(next.route?.ends) !== JSON.stringify(former?.route.ends)) former = undefined;
  const isNewRoute = JSON.stringify(next.route) !== JSON.stringify(state.route);
  if (next.route && isNewRoute && session.pending === 0) showRouteOptions(next.route);
  state = next;
  show();
}

function show() {
  showState(world, state, former?.route ?? null);
  element("find").toggleAttribute("disabled", !state.firstAgent);
  element("undo").toggleAttribute("disabled", !state.canUndo);
  redraw();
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
  const [tool, { profile, ...floor }] = [settings.tool(), settings.viewpoint()];
  const brushed = { points, width: settings.brush() };
  if (tool === "paint") act({ action: tool, stroke: brushed, ...floor, cost: settings.cost() });
  if (tool === "erase") act({ action: tool, stroke: brushed, ...floor });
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
  // Where there is one layer, naming it spares the server a search for what is covered.
  const flat = relief.layers === 1 ? { floor: 0 } : {};
  graph.update(area, { ...look(isGraph), ...flat, level: chooseLevel() }, state.revision);
  const rest = look((layer) => !isGraph(layer) && !Tiles.carries(layer));
  live.update(area, { ...rest, ...flat }, [state.ops, !state.route]);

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
  canvas.ariaBusy = `${isLoading || session.pending > 0 || isDrawDue}`;
}

function drawMarks() {
  const elsewhere = new Set(live.shapes.pinsElsewhere.map((cell) => JSON.stringify(cell)));
  /** @param {Cell} cell @param {number[]} color @param {string} [label] */
  const pin = (cell, color, label) => painter.pin(cell, css(color), elsewhere.has(JSON.stringify(cell)), label);
  for (const { at, name } of world.markers) pin(at, PINS.marker, name);
  ends().forEach((cell, index) => pin(cell, [PINS.start, PINS.goal][index]));
  const tool = settings.tool();
  const width = tool === "spawn" ? 3 : Math.max(settings.brush() * camera.scale, 3);
  painter.stroke(pointer.points, tool === "paint" ? "#e6197da0" : "#145adc80", width);
  painter.scaleBar(world.cellSize);
}

/** Says what the colours mean, and what is left out. @param {string[]} layers Those on show. */
function explain(layers) {
  /** @param {Style} style @param {number} index */
  const isShown = ({ layer, name }, index) => {
    if (!layers.includes(layer)) return false;
    if (layer === "islands") return (name === "Island") === !cutOff();
    const isIn = (/** @type {ShapeFeed} */ { shapes }) =>
      [shapes.lines, shapes.covered, shapes.quads].some((lists) => lists[index]?.length > 0);
    return layer === "cells" || [graph, live].some(isIn);
  };
  const hasCovered = [graph, live].some(({ shapes }) => shapes.covered.some((it) => it.length > 0));
  /** @type {[unknown, Entry][]} */
  const marks = [
    [hasCovered, { label: "under a floor", color: PINS.goal, shape: "dashes" }],
    [ends()[0], { label: "start", color: PINS.start, shape: "pin" }],
    [ends()[1], { label: "goal", color: PINS.goal, shape: "pin" }],
    [world.markers[0], { label: "marker", color: PINS.marker, shape: "pin" }],
    [live.shapes.pinsElsewhere[0], { label: "on another floor", color: [120, 120, 130], shape: "ring" }],
  ];
  showLegend([
    ...world.terrains[settings.viewpoint().profile],
    ...(relief.hasHeights || relief.layers > 1 ? world.relief : []),
    ...world.styles.filter(isShown),
    ...marks.filter(([isOnShow]) => isOnShow).map(([, entry]) => entry),
  ]);
  select("level").options[0].text = settings.level() === null ? `auto: ${chooseLevel()}` : "auto";
  const hidden = wantedLayers().filter(isTooFarFor);
  const notes = [
    session.isOffline && "The server doesn't answer. The page goes on when it is back.",
    state.log.warning && `Warning: ${state.log.warning}.`,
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
  const numbers = text.match(/-?\d+(\.\d+)?/g)?.map(Number) ?? [];
  const marker = world.markers.find(({ name }) => name === text);
  if (marker) visit(centreOf(marker.at));
  else if (numbers.length === 3 && !text.includes("[")) visit(fromEngine(world, numbers));
  else if (numbers.length >= 2) visit(centreOf({ x: numbers[0], y: numbers[1] }));
  else if (text) showError(`"${text}" is no marker, no cell x, y and no position x, y, z.`);
};
for (const id of ["mode", "partial", "profile"]) element(id).onchange = () => route(ends());
element("zoom-in").onclick = () => camera.zoom(2);
element("zoom-out").onclick = () => camera.zoom(0.5);
element("fit").onclick = () => camera.fit();
element("find").onclick = () => state.firstAgent && visit(state.firstAgent);
element("clear").onclick = () => act({ action: "clear" });
element("undo").onclick = () => act({ action: "undo" });
window.onhashchange = () => camera.open();
/** @param {1 | -1} step */
const changeFloor = async (step) => stepFloor(await getCell(pointedAt ?? camera.centre, settings.viewpoint()), step);
setUpKeys({
  Escape() {
    start = undefined;
    pointer.cancel();
    act({ action: "hide_route" });
  },
  ArrowLeft: () => camera.pan(PAN_PIXELS, 0),
  ArrowRight: () => camera.pan(-PAN_PIXELS, 0),
  ArrowUp: () => camera.pan(0, PAN_PIXELS),
  ArrowDown: () => camera.pan(0, -PAN_PIXELS),
  PageUp: () => changeFloor(1),
  PageDown: () => changeFloor(-1),
});
setUpPlayback(async (frames) => {
  const wasReplaying = state.replayLeft > 0;
  return (await act({ action: "tick", frames })) && !(wasReplaying && state.replayLeft === 0);
});
setUpPanel(world, () => {
  probe(pointedAt);
  redraw();
});
if (state.route) showRouteOptions(state.route);
show();
new ResizeObserver(redraw).observe(canvas);
camera.open(world.markers[0]?.at);
