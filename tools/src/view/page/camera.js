// Which part of the world is on the screen. The address keeps it, as #x,y,scale.

/** @import {Point, Rect} from "./api.js" */

const MAX_SCALE = 96;
/** A world with a longer side opens on a part of it, so that the first picture reads few chunks. */
const MAX_OPENING_SIDE = 4096;

/** @param {Rect} a @param {Rect} b @returns {Rect | undefined} */
export function intersection(a, b) {
  const [x0, y0] = [Math.max(a.x0, b.x0), Math.max(a.y0, b.y0)];
  const [x1, y1] = [Math.min(a.x1, b.x1), Math.min(a.y1, b.y1)];
  return x0 <= x1 && y0 <= y1 ? { x0, y0, x1, y1 } : undefined;
}

/** @param {Point} a @param {Point} b */
export const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);

/** @param {Point} cell */
export const centreOf = (cell) => ({ x: cell.x + 0.5, y: cell.y + 0.5 });

/** @param {number} value @param {number} min @param {number} max */
export const clamp = (value, min, max) => Math.min(Math.max(value, min), max);

export class Camera {
  centre = { x: 0, y: 0 };
  /** CSS pixels a cell. */
  scale = 1;
  #saving = 0;

  /** @param {HTMLElement} screen @param {Rect} bounds @param {() => void} onMove */
  constructor(screen, bounds, onMove) {
    this.screen = screen;
    this.bounds = bounds;
    this.onMove = onMove;
  }

  /** Goes where the address says, or else to a good first view. @param {Point} [landmark] */
  open(landmark) {
    const [x, y, scale] = location.hash.slice(1).split(",").map(parseFloat);
    const { x0, y0, x1, y1 } = this.bounds;
    if ([x, y, scale].every(Number.isFinite)) this.moveTo({ x, y }, scale);
    else if (Math.max(x1 - x0, y1 - y0) < MAX_OPENING_SIDE) this.fit();
    else this.moveTo(landmark ?? this.#middle(), 1);
  }

  fit() {
    this.moveTo(this.#middle(), this.#fittingScale());
  }

  /** @param {Point} centre */
  moveTo(centre, scale = this.scale) {
    const { x0, y0, x1, y1 } = this.bounds;
    this.centre = { x: clamp(centre.x, x0, x1 + 1), y: clamp(centre.y, y0, y1 + 1) };
    this.scale = this.#allowed(scale);
    clearTimeout(this.#saving);
    this.#saving = window.setTimeout(() => this.#save(), 300);
    this.onMove();
  }

  /** Moves the world by so many pixels. @param {number} dx @param {number} dy */
  pan(dx, dy) {
    this.moveTo({ x: this.centre.x - dx / this.scale, y: this.centre.y - dy / this.scale });
  }

  /** Keeps the position `fixed` where it is on the screen. @param {number} factor */
  zoom(factor, fixed = this.centre) {
    const scale = this.#allowed(this.scale * factor);
    const share = this.scale / scale;
    const { x, y } = this.centre;
    this.moveTo({ x: fixed.x + (x - fixed.x) * share, y: fixed.y + (y - fixed.y) * share }, scale);
  }

  /** A function from positions to pixels that is quick enough for every line. */
  projection() {
    const { scale } = this;
    const left = this.screen.clientWidth / 2 - this.centre.x * scale;
    const top = this.screen.clientHeight / 2 - this.centre.y * scale;
    return (/** @type {Point} */ at) => ({ x: left + at.x * scale, y: top + at.y * scale });
  }

  /** @param {Point} pixel */
  toWorld(pixel) {
    return {
      x: this.centre.x + (pixel.x - this.screen.clientWidth / 2) / this.scale,
      y: this.centre.y + (pixel.y - this.screen.clientHeight / 2) / this.scale,
    };
  }

  /** The world's cells within `margin` pixels of the screen. */
  visible(margin = 0) {
    const { clientWidth, clientHeight } = this.screen;
    const first = this.toWorld({ x: -margin, y: -margin });
    const last = this.toWorld({ x: clientWidth + margin, y: clientHeight + margin });
    const [x0, y0, x1, y1] = [first.x, first.y, last.x, last.y].map(Math.floor);
    return intersection({ x0, y0, x1, y1 }, this.bounds) ?? this.bounds;
  }

  #save() {
    const numbers = [this.centre.x.toFixed(1), this.centre.y.toFixed(1), this.scale.toPrecision(3)];
    history.replaceState(null, "", `#${numbers.join(",")}`);
  }

  #middle() {
    const { x0, y0, x1, y1 } = this.bounds;
    return { x: (x0 + x1 + 1) / 2, y: (y0 + y1 + 1) / 2 };
  }

  #fittingScale() {
    const { x0, y0, x1, y1 } = this.bounds;
    const [width, height] = [this.screen.clientWidth || 1, this.screen.clientHeight || 1];
    return 0.96 * Math.min(width / (x1 - x0 + 1), height / (y1 - y0 + 1));
  }

  /** @param {number} scale */
  #allowed(scale) {
    return clamp(scale, this.#fittingScale() / 2, MAX_SCALE);
  }
}
