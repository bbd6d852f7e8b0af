// The choice of a floor: a cut at a height, or a layer where floors have no heights.

import { element, input, select } from "./dom.js";

/** @import {Probe, Relief} from "./api.js" */

/** In metres: how far above a floor it is cut, unless the next one is near. */
const HEADROOM = 1.5;

/** All that the tiles have shown so far. @type {Relief} */
export const relief = { layers: 0, hasHeights: false, hasFlatFloors: false };

/** Offers the controls that the land in a tile calls for. @param {Relief} met */
export function noteRelief(met) {
  relief.layers = Math.max(relief.layers, met.layers);
  relief.hasHeights ||= met.hasHeights;
  relief.hasFlatFloors ||= met.hasFlatFloors;
  if (relief.hasHeights) element("cut-field").hidden = false;
  if (relief.hasFlatFloors) offerLayers(relief.layers);
}

/** @param {number} count */
export function offerLayers(count) {
  const menu = select("floor");
  while (menu.length <= count) menu.append(new Option(`${menu.length - 1}`));
  element("floor-field").hidden = false;
}

/** Shows the next floor up or down in a column. @param {Probe} probe @param {1 | -1} step */
export function stepFloor({ cell, heights, height }, step) {
  if (relief.hasFlatFloors) {
    const layer = Math.max(cell.layer + step, 0);
    select("floor").value = layer < relief.layers ? `${layer}` : "";
  } else if (height !== null) {
    const index = Math.max(heights.indexOf(height) + step, 0);
    const [floor, next = Infinity] = heights.slice(index);
    // Land under the open sky is cut too, as that is the way into the houses round it.
    const isTop = step > 0 && next === Infinity;
    input("cut").value = isTop ? "" : Math.min(floor + HEADROOM, (floor + next) / 2).toFixed(2);
  }
  document.dispatchEvent(new Event("change"));
}
