// The server's calls, and the shapes of their data.

import { Offline } from "./dom.js";

/** @typedef {{x: number, y: number}} Point */
/** @typedef {Point & {layer: number}} Cell */
/** @typedef {{x0: number, y0: number, x1: number, y1: number}} Rect Both corners included. */
/** @typedef {{name: string, layer: string, label: string, color: number[], pixels: number}} Style */
/** @typedef {{label: string, color: number[]}} Key */

/**
 * @typedef {object} World
 * @property {string} session
 * @property {string} name
 * @property {number} cellSize In metres.
 * @property {number[][]} axes The engine's coordinates of the origin, and of a column, a row and a metre up from it.
 * @property {Rect} bounds
 * @property {number} chunkSize
 * @property {number} topLevel
 * @property {string[]} profiles
 * @property {{name: string, at: Cell}[]} markers
 * @property {string[]} layers
 * @property {Style[]} styles
 * @property {Key[][]} terrains By profile.
 * @property {Key[]} relief
 */

/**
 * @typedef {object} Route
 * @property {[Cell, Cell]} ends
 * @property {(number | null)[]} heights Of the ends.
 * @property {string} mode
 * @property {boolean} partial
 * @property {number} profile
 * @property {string} status
 * @property {number | null} cost
 * @property {boolean} isEstimate
 * @property {number} micros
 * @property {number} expanded
 * @property {number} chunksLoaded
 */

/**
 * @typedef {object} State
 * @property {string} session
 * @property {number} ops Rises whenever something is done.
 * @property {boolean} canUndo
 * @property {{events: ScriptEvent[], frameMicros: number[], commitMicros: number | null,
 *   warning: string | null}} log
 * @property {number} revision Rises by one for each change of the picture.
 * @property {{area: Rect | null, clusters: number, leaves: Rect[]}} repair The last of them.
 * @property {Route | null} route
 * @property {number} agents
 * @property {Point | null} firstAgent
 * @property {number} frames
 * @property {number} replayLeft
 * @property {Record<"game" | "pictures" | "budget" | "residentChunks" | "loads" | "evictions"
 *   | "pictureLoads", number>} memory
 */

/** @typedef {{event: string, frame: number, id?: string, message?: string}} ScriptEvent */
/** @typedef {{layers: number, hasHeights: boolean, hasFlatFloors: boolean}} Relief */
/** @typedef {{profile: number, floor: number | null, cut: number | null}} Viewpoint */
/** @typedef {Viewpoint & {layers: string[], level?: number, islandsOf?: Cell[]}} Look */

/**
 * @typedef {object} Shapes The lists of numbers go by style.
 * @property {number[][]} lines
 * @property {number[][]} covered The lines under the floor in view.
 * @property {number[][]} quads
 * @property {Cell[]} pinsElsewhere
 * @property {boolean} truncated
 */

/**
 * @typedef {object} Probe
 * @property {Cell} cell
 * @property {number[]} heights Of all the floors in its column.
 * @property {string | null} obstruction
 * @property {string} terrain
 * @property {number | null} cost
 * @property {number | null} height
 */

/** @param {string} name @param {object} [body] */
async function call(name, body) {
  const request = body && { method: "POST", body: JSON.stringify(body) };
  const response = await fetch(`api/${name}`, request).catch(() => {
    throw new Offline();
  });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

/** @returns {Promise<World>} */
export const getWorld = async () => (await call("world")).json();

/** @param {object} action @returns {Promise<{state: State}>} */
export const postAction = async (action) => (await call("act", action)).json();

/** @param {Rect} area @param {Look} look */
export async function getTile(area, look) {
  const response = await call("tile", { area, ...look });
  /** @type {Relief} */
  const relief = JSON.parse(response.headers.get("relief") ?? "{}");
  return { picture: await createImageBitmap(await response.blob()), relief };
}

/** @param {Rect} area @param {Look} look @returns {Promise<Shapes>} */
export const getShapes = async (area, look) => (await call("shapes", { area, ...look })).json();

/**
 * @param {Point} at
 * @param {Viewpoint} viewpoint
 * @param {number} [snap] How many cells away a passable one may be taken instead.
 * @returns {Promise<Probe>}
 */
export const getCell = async (at, viewpoint, snap = 0) =>
  (await call("cell", { x: Math.floor(at.x), y: Math.floor(at.y), snap, ...viewpoint })).json();

/**
 * Wraps `job` so that only one call runs at a time. Of the calls made meanwhile, the last runs next.
 * @template {unknown[]} A
 * @param {(...args: A) => Promise<unknown>} job
 * @param {(error: unknown) => void} onError
 */
export function latestOnly(job, onError) {
  /** @type {A | undefined} */
  let next;
  let isRunning = false;
  return async (/** @type {A} */ ...args) => {
    next = args;
    if (isRunning) return;
    isRunning = true;
    while (next) {
      const now = next;
      next = undefined;
      await job(...now).catch(onError);
    }
    isRunning = false;
  };
}
