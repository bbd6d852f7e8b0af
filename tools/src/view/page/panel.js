// The controls: what they are set to, and their keys.

import { clamp } from "./camera.js";
import { css, element, input, make, select } from "./dom.js";

/** @import {Style, Viewpoint, World} from "./api.js" */

const FLOORS = 15;
const LAYERS_AT_FIRST = ["obstacles", "links", "repair", "routes", "agents"];
const PAN_HINT = "Right-drag pans, the wheel zooms.";
/** @type {Record<string, string>} */
const HINTS = {
  route: "Click a start, then a goal. Drag either to move it; Esc clears. Drag pans, the wheel zooms.",
  paint: `Drag to paint obstacles; hold Shift for a straight line. ${PAN_HINT}`,
  erase: `Drag over obstacles and agents to remove them. ${PAN_HINT}`,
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
  viewpoint: () => ({ profile: Number(select("profile").value), floor: optional("floor") }),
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
  for (let floor = 0; floor < FLOORS; floor++) select("floor").append(new Option(`${floor}`));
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
  showTool();
}

/** Clicks the control whose `data-key` is the key. @param {KeyboardEvent} event */
export function pressControl(event) {
  const key = event.key === "=" ? "+" : event.key.toLowerCase();
  for (const control of document.querySelectorAll("[data-key]")) {
    if (control instanceof HTMLElement && control.dataset.key === key) {
      event.preventDefault();
      control.click();
    }
  }
}

let legendShown = "";

/** Lists the terrains, and the `styles` that are on the screen. @param {World} world @param {Style[]} styles */
export function showLegend(world, styles) {
  const names = styles.map((style) => style.name).join();
  if (names === legendShown && element("legend").hasChildNodes()) return;
  legendShown = names;
  const entries = [...world.terrains, ...styles].map(({ label, color }) => {
    const swatch = make("i");
    // On ground, as on the map.
    swatch.style.background = `linear-gradient(${css(color)} 0 0), #cedcaa`;
    return make("li", swatch, label);
  });
  element("legend").replaceChildren(...entries);
}

function showTool() {
  const tool = settings.tool();
  element("hint").textContent = HINTS[tool];
  for (const options of document.querySelectorAll("[data-tools]")) {
    options.toggleAttribute("hidden", !options.getAttribute("data-tools")?.includes(tool));
  }
}
