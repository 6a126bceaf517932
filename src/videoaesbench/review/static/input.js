// The keyboard, and keeping a slip of the finger off a card that nobody has seen.

import { byId } from "./dom.js";
import * as player from "./player.js";

const HOLD_MS = 350; // Longer than a double tap, and shorter than anyone takes to judge a card.
const [main, panel, help] = ["main", "panel", "help"].map(byId);
let busy = false;
let timer = null;

// While it is marked, the panel takes no key, and the style sheet lets no pointer reach it.
const mark = () => (main.ariaBusy = String(busy || timer !== null));
const isMarked = () => main.ariaBusy === "true";

// One step at a time: a second call is dropped while the first is under way.
export const whileBusy = (action) => async (...values) => {
  if (busy) return;
  busy = true;
  mark();
  try {
    await action(...values);
  } finally {
    busy = false;
    mark();
  }
};

export function hold() {
  clearTimeout(timer);
  timer = setTimeout(() => {
    timer = null;
    mark();
  }, HOLD_MS);
  mark();
}

// Whether the focused control needs this key for itself.
function isTaken({ target, key, shiftKey }) {
  if (target.matches("button")) return key === "Enter" || key === " ";
  if (target.matches("[name=choice]:is(input)")) return key === " " || /^Arrow(Up|Down)/.test(key);
  if (!target.matches("textarea, [type=text]")) return false;
  if (key === "Enter") return shiftKey;
  return key !== "Escape" && !(target.value === "" && /^(ArrowLeft|ArrowRight|Home|End)$/.test(key));
}

addEventListener("keydown", (event) => {
  const key = event.key.toLowerCase();
  if (event.altKey || event.isComposing || help.open) return;
  if ((event.ctrlKey || event.metaKey) && key !== "enter") return;
  if (document.fullscreenElement) {
    // The video hides the card, so no key may reach that.
    if (key !== "escape") event.preventDefault();
    return player.keys[key]?.();
  }
  if (isTaken(event)) return;
  const control = [...document.querySelectorAll("[data-keys]")].find(
    (node) => node.checkVisibility() && node.dataset.keys.split(" ").includes(key),
  );
  const others = { "?": () => help.showModal(), escape: () => panel.focus() };
  const act = control ? () => control.click() : (others[key] ?? player.keys[key]);
  if (!act) return;
  event.preventDefault();
  // A key that is held down may move along, but never decides twice.
  if (!panel.contains(control) || !(event.repeat || isMarked())) act();
});
addEventListener("beforeinput", (event) => isMarked() && event.preventDefault());
byId("show-help").onclick = () => help.showModal();
help.onclick = () => help.close();
