// The server's state, kept up to date. Another tab may change it, and the server may start again.

import { postAction } from "./api.js";
import { Offline, showError } from "./dom.js";

/** @import {State} from "./api.js" */

const POLL_MILLISECONDS = 700;

export class Session {
  /** The actions that wait for an answer. */
  pending = 0;
  isOffline = false;
  #queue = Promise.resolve(true);

  /**
   * @param {string} id The run of the server and the bake that the page was set up for.
   * @param {State} state
   * @param {() => void} onAnswer
   */
  constructor(id, state, onAnswer) {
    this.id = id;
    this.state = state;
    this.onAnswer = onAnswer;
    this.#poll();
  }

  /**
   * Sends `action` after those before it, and says whether it worked.
   * @param {{action: string} & Record<string, unknown>} action
   */
  act(action) {
    const weight = action.action === "look" ? 0 : 1;
    this.pending += weight;
    this.#queue = this.#queue.then(async () => {
      const [before, wasOffline] = [this.state, this.isOffline];
      let [hasWorked, isOff] = [true, false];
      try {
        this.state = (await postAction(action)).state;
      } catch (error) {
        [hasWorked, isOff] = [false, error instanceof Offline];
        showError(error);
      }
      this.isOffline = isOff;
      this.pending -= weight;
      // The address keeps the view, and the tab's storage the controls.
      if (this.state.session !== this.id || (wasOffline && !isOff)) location.reload();
      else if (weight || isOff || JSON.stringify(before) !== JSON.stringify(this.state)) this.onAnswer();
      return hasWorked;
    });
    return this.#queue;
  }

  async #poll() {
    for (;;) {
      await new Promise((resume) => setTimeout(resume, POLL_MILLISECONDS));
      if (!document.hidden && this.pending === 0) await this.act({ action: "look" });
    }
  }
}
