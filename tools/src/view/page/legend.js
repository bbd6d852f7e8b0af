// Says what the colours and pins on the map mean.

import { css, element, make } from "./dom.js";

/** @import {Key} from "./api.js" */

export const PINS = { start: [20, 90, 220], goal: [214, 40, 57], marker: [20, 140, 70] };

/** @typedef {Key & {shape?: "pin" | "ring" | "dashes"}} Entry */

let shown = "";

/** @param {Entry[]} entries */
export function showLegend(entries) {
  if (JSON.stringify(entries) === shown) return;
  shown = JSON.stringify(entries);
  const item = (/** @type {Entry} */ { label, color, shape }) => {
    const swatch = Object.assign(make("i"), { className: shape ?? "area" });
    swatch.style.color = css(color);
    return make("li", swatch, label);
  };
  element("legend").replaceChildren(...entries.map(item));
}
