// Converts between cells and the engine's coordinates.

/** @import {Point, World} from "./api.js" */

/** The engine's vectors for a column, a row and a metre up. @param {World} world */
const steps = ({ axes: [origin, ...ends] }) => ends.map((end) => end.map((it, axis) => it - origin[axis]));

/** @param {World} world @param {Point} at @param {number} height In metres. */
export function toEngine(world, at, height) {
  const [across, down, up] = steps(world);
  return world.axes[0].map((it, axis) => it + at.x * across[axis] + at.y * down[axis] + height * up[axis]);
}

/** @param {World} world @param {number[]} position @returns {Point} */
export function fromEngine(world, position) {
  const [x, y] = steps(world).map((step) => {
    const axis = step.findIndex((it) => it !== 0);
    return (position[axis] - world.axes[0][axis]) / step[axis];
  });
  return { x, y };
}
