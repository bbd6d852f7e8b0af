// Turns the pointer's moves into pans, zooms and the gestures of the tools.

import { centreOf, distance } from "./camera.js";
import { settings } from "./panel.js";

/** @import {Point} from "./api.js" */
/** @import {Camera} from "./camera.js" */

/**
 * What the gestures do. Positions are the world's.
 * @typedef {object} Handlers
 * @property {() => Point[]} ends The cells of the route's start and goal, as far as they are set.
 * @property {(index: number, to: Point) => void} moveEnd
 * @property {(at: Point) => void} hover
 * @property {(at: Point) => void} click With the tools route and send.
 * @property {(points: Point[]) => void} stroke With the others.
 * @property {() => void} redraw
 */

/** @typedef {{move: (event: PointerEvent) => void, end?: (event: PointerEvent) => void}} Gesture */

/** In pixels: a click may wobble this far, and a pin is grabbed from this near. */
const [WOBBLE, GRAB] = [4, 10];
/** In pixels, between the points of a stroke. */
const SPACING = 14;
const MAX_POINTS = 500;

export class Pointer {
  /** The stroke that is being drawn. @type {Point[]} */
  points = [];
  /** @type {Gesture | undefined} */
  #gesture;

  /** @param {HTMLElement} screen @param {Camera} camera @param {Handlers} handlers */
  constructor(screen, camera, handlers) {
    this.camera = camera;
    this.handlers = handlers;
    screen.oncontextmenu = (event) => event.preventDefault();
    screen.onpointerdown = (event) => {
      screen.focus();
      screen.setPointerCapture(event.pointerId);
      this.#gesture ??= this.#begin(event);
    };
    screen.onpointermove = (event) => {
      if (this.#gesture) this.#gesture.move(event);
      else handlers.hover(this.#at(event));
    };
    screen.onpointerup = (event) => {
      this.#gesture?.end?.(event);
      this.cancel();
    };
    screen.onpointercancel = () => this.cancel();
    const zoom = (/** @type {WheelEvent} */ event) => {
      event.preventDefault();
      const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
      camera.zoom(2 ** (-pixels / (event.ctrlKey ? 100 : 300)), this.#at(event));
    };
    screen.addEventListener("wheel", zoom, { passive: false });
  }

  cancel() {
    this.#gesture = undefined;
    this.points = [];
    this.handlers.redraw();
  }

  /** @param {MouseEvent} event */
  #at(event) {
    const { left, top } = this.camera.screen.getBoundingClientRect();
    return this.camera.toWorld({ x: event.clientX - left, y: event.clientY - top });
  }

  /** @param {PointerEvent} down @returns {Gesture} */
  #begin(down) {
    const [tool, at] = [settings.tool(), this.#at(down)];
    if (down.button !== 0 || tool === "send") return this.#pan(down);
    if (tool !== "route") return this.#draw(at, tool === "spawn");
    const isNear = (/** @type {Point} */ end) =>
      distance(centreOf(end), at) * this.camera.scale < GRAB;
    const index = this.handlers.ends().findIndex(isNear);
    if (index < 0) return this.#pan(down);
    return { move: (event) => this.handlers.moveEnd(index, this.#at(event)) };
  }

  /** @param {PointerEvent} down @returns {Gesture} */
  #pan(down) {
    let last = down;
    return {
      move: (event) => {
        if (last === down && distance(event, down) < WOBBLE) return;
        this.camera.pan(event.x - last.x, event.y - last.y);
        last = event;
      },
      end: () => {
        if (last === down && down.button === 0) this.handlers.click(this.#at(down));
      },
    };
  }

  /** @param {Point} start @param {boolean} isStraight @returns {Gesture} */
  #draw(start, isStraight) {
    // From the middle of one cell to another's, a brush of one cell covers just those.
    const snap = (/** @type {Point} */ { x, y }) => centreOf({ x: Math.floor(x), y: Math.floor(y) });
    const fixed = [snap(start)];
    this.points = [...fixed];
    this.handlers.redraw();
    return {
      move: (event) => {
        const at = snap(this.#at(event));
        if (isStraight || event.shiftKey) fixed.length = 1;
        const away = distance(at, fixed[fixed.length - 1]) * this.camera.scale;
        this.points = away < WOBBLE ? [...fixed] : [...fixed, at];
        if (away >= SPACING && fixed.length < MAX_POINTS) fixed.push(at);
        this.handlers.redraw();
      },
      end: () => this.handlers.stroke(this.points),
    };
  }
}
