// The terrain, as a pyramid of pictures that are fetched when they come into view.

import { getTile } from "./api.js";
import { clamp, distance, intersection } from "./camera.js";
import { showError } from "./dom.js";
import { noteRelief } from "./floors.js";

/** @import {Look, Rect} from "./api.js" */
/** @import {Camera} from "./camera.js" */

/**
 * @typedef {object} Tile
 * @property {Rect} area
 * @property {number} zoom A pixel stands for 2 ** zoom cells a side.
 * @property {ImageBitmap} [picture] It stays on show until a newer one has come.
 * @property {string} [look] What was last asked for; none if the world has changed since.
 * @property {boolean} [isLoading]
 * @property {boolean} [hasFailed]
 */

const SIDE = 256;
const MAX_TILES = 600;
/** Browsers open six connections, and frames must not wait for one. */
const MAX_LOADS = 3;
/** The farthest zoom at which these layers are drawn: they read every cell, not one a pixel. */
const MAX_ZOOM = new Map([["cells", 2], ["islands", 5]]);

export class Tiles {
  /** The least recently seen comes first. @type {Map<string, Tile>} */
  #cache = new Map();
  #loads = 0;

  /** @param {Camera} camera @param {() => void} onLoad */
  constructor(camera, onLoad) {
    this.camera = camera;
    this.onLoad = onLoad;
  }

  get isLoading() {
    return this.#loads > 0;
  }

  get #zoom() {
    return clamp(Math.floor(0.3 - Math.log2(this.camera.scale)), 0, 16);
  }

  /** Whether `layer` is one that tiles carry. @param {string} layer */
  static carries(layer) {
    return MAX_ZOOM.has(layer);
  }

  /** @param {string} layer */
  isTooFarFor(layer) {
    return this.#zoom > (MAX_ZOOM.get(layer) ?? Infinity);
  }

  /** Has the tiles that touch `area` fetched again, or with none all. @param {Rect | null} area */
  invalidate(area) {
    for (const tile of this.#cache.values()) {
      if (!area || intersection(area, tile.area)) tile.look = undefined;
    }
  }

  /** Fetches what is missing, the middle first, and gives what to draw. @param {Look} look */
  update(look) {
    const [wanted, key] = [this.#wanted(), JSON.stringify(look)];
    for (const tile of wanted) {
      if (tile.look !== key && !tile.isLoading && this.#loads < MAX_LOADS) this.#load(tile, look);
    }
    for (const [name, tile] of this.#cache) {
      if (this.#cache.size <= Math.max(MAX_TILES, wanted.length)) break;
      tile.picture?.close();
      this.#cache.delete(name);
    }
    if (wanted.every((tile) => tile.picture)) return wanted;
    const [visible, zoom] = [this.camera.visible(), this.#zoom];
    const standIns = [...this.#cache.values()].filter((tile) => intersection(tile.area, visible));
    return standIns.sort((a, b) => Math.abs(b.zoom - zoom) - Math.abs(a.zoom - zoom));
  }

  #wanted() {
    const { bounds, centre } = this.camera;
    const [visible, zoom] = [this.camera.visible(), this.#zoom];
    const side = SIDE * 2 ** zoom;
    /** @param {number} cell @param {number} origin */
    const snap = (cell, origin) => cell - ((cell - origin) % side);
    const tiles = [];
    for (let y0 = snap(visible.y0, bounds.y0); y0 <= visible.y1; y0 += side) {
      for (let x0 = snap(visible.x0, bounds.x0); x0 <= visible.x1; x0 += side) {
        const [x1, y1] = [x0, y0].map((first) => Math.min(first + side, 2 ** 31) - 1);
        const name = `${zoom}/${x0}/${y0}`;
        const tile = this.#cache.get(name) ?? { area: { x0, y0, x1, y1 }, zoom };
        this.#cache.delete(name);
        this.#cache.set(name, tile);
        tiles.push(tile);
      }
    }
    const away = (/** @type {Tile} */ { area }) =>
      distance({ x: area.x0 + side / 2, y: area.y0 + side / 2 }, centre);
    return tiles.sort((a, b) => away(a) - away(b));
  }

  /** @param {Tile} tile @param {Look} look */
  async #load(tile, look) {
    Object.assign(tile, { look: JSON.stringify(look), isLoading: true });
    this.#loads++;
    const { picture, relief } = (await getTile(tile.area, look).catch(showError)) ?? {};
    if (relief) noteRelief(relief);
    tile.picture?.close();
    Object.assign(tile, { picture, hasFailed: !picture, isLoading: false });
    this.#loads--;
    this.onLoad();
  }
}
