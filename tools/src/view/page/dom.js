// Typed access to the page. Text goes in as text nodes, never as markup.

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 */
export function byId(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`the page has no #${id}`);
  return found;
}

export const element = (/** @type {string} */ id) => byId(id, HTMLElement);
export const input = (/** @type {string} */ id) => byId(id, HTMLInputElement);
export const select = (/** @type {string} */ id) => byId(id, HTMLSelectElement);

/** @param {string} tag @param {(Node | string)[]} children */
export function make(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

/** @param {HTMLCanvasElement} canvas */
export function context(canvas) {
  const pen = canvas.getContext("2d");
  if (!pen) throw new Error("this browser can't draw on a canvas");
  return pen;
}

/** @param {number[]} color Red, green, blue and perhaps opacity, from 0 to 255. */
export const css = ([red, green, blue, opacity = 255]) =>
  `rgb(${red} ${green} ${blue} / ${opacity / 255})`;

/** The server doesn't answer. The page has a notice for that, and waits. */
export class Offline extends Error {}

/** @param {unknown} error */
export function showError(error) {
  if (error instanceof Offline) return;
  element("error-text").textContent = error instanceof Error ? error.message : String(error);
  element("error").hidden = false;
}
