// The controls: what they are set to, which outlasts a reload.

import { clamp } from "./camera.js";
import { element, input, make, select } from "./dom.js";
import { offerLayers } from "./floors.js";

/** @import {Route, Viewpoint, World} from "./api.js" */

const LAYERS_AT_FIRST = ["obstacles", "links", "repair", "routes", "agents"];
const PAN_HINT = "Right-drag pans, the wheel zooms.";
/** @type {Record<string, string>} */
const HINTS = {
  route: "Click a start, then a goal. Drag either to move it; Esc clears. Drag pans, the wheel zooms.",
  paint: `Drag to paint obstacles; hold Shift for a straight line. ${PAN_HINT}`,
  erase: `Drag over obstacles and agents on the floor in view. ${PAN_HINT}`,
  spawn: `Drag from where agents start to their goal. A click sends them to the route's goal. ${PAN_HINT}`,
  send: "Click to send every agent there. Drag pans, the wheel zooms.",
};

/** @param {string} query */
const inputs = (query) =>
  [...document.querySelectorAll(query)].filter((it) => it instanceof HTMLInputElement);

/** @param {string} id */
const optional = (id) => (select(id).value === "" ? null : Number(select(id).value));

/** The number in a field, within its range. @param {string} id */
function number(id) {
  const { valueAsNumber, min, max } = input(id);
  return clamp(Math.round(valueAsNumber) || 0, Number(min), Number(max));
}

export const settings = {
  tool: () => inputs("[name=tool]:checked")[0].value,
  layers: () => inputs("#layers :checked").map((box) => box.value),
  /** @returns {Viewpoint} */
  viewpoint: () => ({
    profile: Number(select("profile").value),
    floor: optional("floor"),
    cut: input("cut").value === "" ? null : input("cut").valueAsNumber,
  }),
  level: () => optional("level"),
  route: () => ({ mode: select("mode").value, partial: input("partial").checked }),
  brush: () => number("brush"),
  cost: () => optional("effect"),
  agents: () => ({ count: number("count"), speed: number("speed") }),
  rate: () => Number(select("rate").value),
};

/** Fills in what depends on the world. @param {World} world @param {() => void} onChange */
export function setUpPanel(world, onChange) {
  document.title = `${world.name} – worldnav`;
  element("name").textContent = world.name;
  select("profile").append(...world.profiles.map((name, index) => new Option(name, `${index}`)));
  for (let level = 0; level < world.topLevel; level++) select("level").append(new Option(`${level}`));
  element("markers").append(...world.markers.map((marker) => new Option(marker.name)));
  for (const value of world.layers) {
    const box = { type: "checkbox", value, checked: LAYERS_AT_FIRST.includes(value) };
    element("layers").append(make("label", Object.assign(make("input"), box), value));
  }
  element("dismiss").onclick = () => (element("error").hidden = true);
  document.addEventListener("change", () => {
    showTool();
    onChange();
  });
  restoreControls(world.name);
  window.onpagehide = () => sessionStorage.setItem(world.name, JSON.stringify(readControls()));
  showTool();
}

/** Sets the controls to what `route` was asked with. @param {Route} route */
export function showRouteOptions({ mode, partial, profile }) {
  select("mode").value = mode;
  select("profile").value = `${profile}`;
  input("partial").checked = partial;
}

const boxes = () => inputs("[type=radio], [type=checkbox]");
const fields = () => [...inputs("[type=number]"), ...document.querySelectorAll("select")];

function readControls() {
  const checked = boxes().filter((box) => box.checked).map((box) => box.id || box.value);
  return { checked, values: Object.fromEntries(fields().map(({ id, value }) => [id, value])) };
}

/** @param {string} key */
function restoreControls(key) {
  /** @type {ReturnType<typeof readControls> | null} */
  const saved = JSON.parse(sessionStorage.getItem(key) ?? "null");
  if (!saved) return;
  if (saved.values.floor) offerLayers(Number(saved.values.floor) + 1);
  if (saved.values.cut) element("cut-field").hidden = false;
  for (const box of boxes()) box.checked = saved.checked.includes(box.id || box.value);
  for (const field of fields()) {
    field.value = saved.values[field.id] ?? field.value;
    if (field instanceof HTMLSelectElement) field.selectedIndex = Math.max(field.selectedIndex, 0);
  }
}

function showTool() {
  const tool = settings.tool();
  element("hint").textContent = HINTS[tool];
  for (const options of document.querySelectorAll("[data-tools]")) {
    options.toggleAttribute("hidden", !options.getAttribute("data-tools")?.includes(tool));
  }
}
