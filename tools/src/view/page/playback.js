// Play, pause and step. The server has no clock of its own: time passes when the page asks.

import { element } from "./dom.js";
import { settings } from "./panel.js";

const FRAMES_A_SECOND = 60;
/** When the server can't keep up, play slows down rather than jumps. */
const MAX_FRAMES_AT_ONCE = 60;

/** @param {(frames: number) => Promise<boolean>} tick Runs frames, and says whether to go on. */
export function setUpPlayback(tick) {
  /** Stands for one run of `play`, which ends when it is replaced. @type {object | undefined} */
  let playing;

  /** @param {object} [run] */
  function set(run) {
    playing = run;
    element("play").textContent = run ? "Pause" : "Play";
  }

  async function play() {
    const run = {};
    set(run);
    let [last, due] = [performance.now(), 0];
    while (playing === run) {
      const now = performance.now();
      due += ((now - last) / 1000) * FRAMES_A_SECOND * settings.rate();
      last = now;
      const frames = Math.min(Math.floor(due), MAX_FRAMES_AT_ONCE);
      due %= 1;
      if (frames > 0 && !(await tick(frames))) set();
      await new Promise(requestAnimationFrame);
    }
  }

  element("play").onclick = () => (playing ? set() : play());
  element("step").onclick = () => {
    set();
    tick(1);
  };
}
