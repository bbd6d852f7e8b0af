// The keyboard. Keys belong to the map, whichever control was clicked last.

import { element } from "./dom.js";

/** The keys that a field for a number needs. */
const NUMBER_KEYS = /^([-\d.,]|Arrow.*)$/;
/** The keys that work a control which was reached with Tab. */
const CONTROL_KEYS = /^( |Arrow.*|Page.*)$/;

/** @param {Record<string, () => void>} actions By key. Other keys click the control with that `data-key`. */
export function setUpKeys(actions) {
  const map = element("map");
  let isTabbing = false;
  window.addEventListener("pointerdown", () => (isTabbing = false));
  window.onkeydown = (event) => {
    const { key, target } = event;
    isTabbing ||= key === "Tab";
    if (event.altKey || !(target instanceof HTMLElement)) return;
    const isField = target.matches("#goto, [type=number]");
    const wasTabbedTo = isTabbing && target !== map && target !== document.body;
    if ((isField && key === "Enter") || ((isField || wasTabbedTo) && key === "Escape")) return map.focus();
    const isChord = event.ctrlKey || event.metaKey;
    if (isField && (isChord || target.id === "goto" || NUMBER_KEYS.test(key))) return;
    if (wasTabbedTo && CONTROL_KEYS.test(key)) return;

    const name = `${isChord ? "ctrl+" : ""}${key === "=" ? "+" : key.toLowerCase()}`;
    const control = document.querySelector(`[data-key="${CSS.escape(name)}"]`);
    const action = control instanceof HTMLElement ? () => control.click() : actions[key];
    if (!action || (isChord && !control)) return;
    event.preventDefault();
    map.focus();
    action();
  };
}
