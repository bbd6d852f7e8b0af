// A set of debug layers, kept up to date for the part of the world that is in view.

import { getShapes, latestOnly } from "./api.js";
import { showError } from "./dom.js";

/** @import {Look, Rect, Shapes} from "./api.js" */

/** @type {Shapes} */
const NOTHING = { lines: [], covered: [], quads: [], pinsElsewhere: [], truncated: false };

export class ShapeFeed {
  shapes = NOTHING;
  #asked = "";
  #answered = "";
  #fetch;

  /** @param {() => void} onLoad */
  constructor(onLoad) {
    /** @param {Rect} area @param {Look} look @param {string} key */
    const fetchShapes = async (area, look, key) => {
      try {
        this.shapes = look.layers.length > 0 ? await getShapes(area, look) : NOTHING;
      } finally {
        this.#answered = key;
        onLoad();
      }
    };
    this.#fetch = latestOnly(fetchShapes, showError);
  }

  get isLoading() {
    return this.#asked !== this.#answered;
  }

  /**
   * Fetches the shapes, unless the last call had the same arguments.
   * @param {Rect} area
   * @param {Look} look
   * @param {unknown} version Changes whenever the shapes may have.
   */
  update(area, look, version) {
    const key = JSON.stringify([area, look, version]);
    if (key !== this.#asked) {
      this.#asked = key;
      this.#fetch(area, look, key);
    }
  }
}
