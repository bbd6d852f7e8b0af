// Draws on the map's canvas, in the world's coordinates.

import { centreOf } from "./camera.js";
import { context, css } from "./dom.js";

/** @import {Point, Rect, Shapes, Style} from "./api.js" */
/** @import {Camera} from "./camera.js" */
/** @import {Tile} from "./tiles.js" */

/** From this many pixels a cell, the cells are ruled. */
const GRID_SCALE = 14;

export class Painter {
  #pen;
  #project = (/** @type {Point} */ at) => at;

  /** @param {HTMLCanvasElement} canvas @param {Camera} camera */
  constructor(canvas, camera) {
    this.canvas = canvas;
    this.camera = camera;
    this.#pen = context(canvas);
  }

  /** Wipes the canvas, and fits it to the screen and the camera. */
  begin() {
    const { canvas } = this;
    canvas.width = Math.round(canvas.clientWidth * devicePixelRatio);
    canvas.height = Math.round(canvas.clientHeight * devicePixelRatio);
    this.#pen.scale(devicePixelRatio, devicePixelRatio);
    Object.assign(this.#pen, { lineCap: "round", lineJoin: "round", font: "12px system-ui" });
    this.#project = this.camera.projection();
  }

  /** @param {Tile[]} tiles */
  terrain(tiles) {
    const pen = this.#pen;
    pen.save();
    pen.beginPath();
    pen.rect(...this.#box(this.camera.visible(1)));
    pen.clip();
    this.areas([this.camera.visible(1)], "#2a2b33");
    for (const { area, picture, zoom, hasFailed } of tiles) {
      pen.imageSmoothingEnabled = this.camera.scale * 2 ** zoom < 2;
      if (picture) pen.drawImage(picture, ...this.#box(area));
      if (hasFailed) this.areas([area], "#8c1d28");
    }
    pen.restore();
    if (this.camera.scale >= GRID_SCALE) this.#grid();
  }

  /**
   * Tints go at the bottom. Lines and marks follow in the order of their styles.
   * @param {Shapes[]} sets
   * @param {Style[]} styles
   */
  shapes(sets, styles) {
    const isTint = (/** @type {[number, Style]} */ [, style]) => Number(style.pixels === 0);
    for (const [index, style] of [...styles.entries()].sort((a, b) => isTint(b) - isTint(a))) {
      // From afar an agent is smaller than its outline, and must still be found.
      const isSpeck = style.layer === "agents" && style.name !== "Velocity" && this.camera.scale < 6;
      for (const { lines, covered, quads } of sets) {
        this.#quads(quads[index] ?? [], style);
        this.#covered(covered[index] ?? [], style.color, isSpeck ? 4 : Math.min(style.pixels, 1.5));
        this.lines(lines[index] ?? [], css(style.color), isSpeck ? 6 : style.pixels);
      }
    }
  }

  /** @param {number[]} ends Four numbers a line. @param {string} color @param {number} width */
  lines(ends, color, width) {
    const pen = this.#pen;
    pen.beginPath();
    for (let i = 0; i < ends.length; i += 4) {
      const from = this.#project({ x: ends[i], y: ends[i + 1] });
      const to = this.#project({ x: ends[i + 2], y: ends[i + 3] });
      pen.moveTo(from.x, from.y);
      // A line of no length would be dropped, not drawn as a dot.
      pen.lineTo(to.x + 0.01, to.y);
    }
    Object.assign(pen, { strokeStyle: color, lineWidth: width }).stroke();
  }

  /** @param {Point[]} points @param {string} color @param {number} width */
  stroke(points, color, width) {
    const piece = (/** @type {Point} */ to, /** @type {number} */ index) => {
      const from = points[Math.max(index - 1, 0)];
      return [from.x, from.y, to.x, to.y];
    };
    this.lines(points.flatMap(piece), color, width);
  }

  /** @param {Rect[]} rects @param {string} color */
  areas(rects, color) {
    this.#pen.fillStyle = color;
    for (const rect of rects) this.#pen.fillRect(...this.#box(rect));
  }

  /**
   * A dot that stands out on any ground.
   * @param {Point} cell
   * @param {string} color
   * @param {boolean} isHollow
   */
  pin(cell, color, isHollow, label = "") {
    const at = centreOf(cell);
    this.stroke([at], "#fff", 16);
    this.stroke([at], color, 12);
    if (isHollow) this.stroke([at], "#fff", 7);
    const { x, y } = this.#project(at);
    this.#text(label, x + 12, y + 4);
  }

  /** @param {number} cellSize In metres. */
  scaleBar(cellSize) {
    const cells = 2 ** Math.ceil(Math.log2(64 / this.camera.scale));
    const [length, y] = [cells * this.camera.scale, this.canvas.clientHeight - 16];
    this.#pen.fillStyle = "#16171c";
    this.#pen.fillRect(11, y - 1, length + 2, 5);
    this.#pen.fillStyle = "#fff";
    this.#pen.fillRect(12, y, length, 3);
    const [count, metres] = [cells, cells * cellSize].map((it) => it.toLocaleString("en"));
    this.#text(`${count} ${cells === 1 ? "cell" : "cells"}, ${metres} m`, 12, y - 6);
  }

  /** @param {number[]} ends @param {number[]} color @param {number} width */
  #covered(ends, color, width) {
    this.#pen.save();
    this.#pen.globalAlpha = 0.6;
    this.#pen.setLineDash([3, 5]);
    this.lines(ends, css(color), width);
    this.#pen.restore();
  }

  /** @param {string} text @param {number} x @param {number} y */
  #text(text, x, y) {
    Object.assign(this.#pen, { strokeStyle: "#16171c", lineWidth: 3, fillStyle: "#fff" });
    this.#pen.strokeText(text, x, y);
    this.#pen.fillText(text, x, y);
  }

  /** @param {number[]} corners Four numbers a quad. @param {Style} style */
  #quads(corners, { color, pixels }) {
    const pen = this.#pen;
    pen.fillStyle = css(color);
    for (let i = 0; i < corners.length; i += 4) {
      const [x0, y0, right, bottom] = corners.slice(i, i + 4);
      const [x, y, width, height] = this.#box({ x0, y0, x1: right - 1, y1: bottom - 1 });
      const grow = Math.max(pixels - width, 0);
      pen.fillRect(x - grow / 2, y - grow / 2, width + grow, height + grow);
    }
  }

  #grid() {
    const { x0, y0, x1, y1 } = this.camera.visible();
    const ends = [];
    for (let x = x0; x <= x1; x++) ends.push(x, y0, x, y1 + 1);
    for (let y = y0; y <= y1; y++) ends.push(x0, y, x1 + 1, y);
    this.lines(ends, "#00000018", 1);
  }

  /**
   * Whole pixels, so that neighbours leave no seam.
   * @param {Rect} rect
   * @returns {[number, number, number, number]}
   */
  #box({ x0, y0, x1, y1 }) {
    const [first, last] = [{ x: x0, y: y0 }, { x: x1 + 1, y: y1 + 1 }].map(this.#project);
    const snap = (/** @type {number} */ at) => Math.round(at * devicePixelRatio) / devicePixelRatio;
    const [left, top, right, bottom] = [first.x, first.y, last.x, last.y].map(snap);
    return [left, top, right - left, bottom - top];
  }
}
