// Moving through the cards, and the keyboard.

import * as cards from "./cards.js";
import { button, byId, make } from "./dom.js";
import * as player from "./player.js";
import { Refusal, ask, enter } from "./server.js";

const TASKS = {
  grade: ["Grade replies", "Compare each reply with the reference, and give it 0, 1 or 2."],
  test: ["Take the test", "Watch each video and answer as well as you can. No key is shown."],
  check: ["Check drafts", "Answer each draft, see its key, then accept, edit or reject it."],
};
const UPDATED = {
  grade: "The run's results and report are up to date.",
  test: "Your answers are now a run, whose folder the terminal names.",
  check: "The command's --export writes the drafts that enough people accepted.",
};
const [main, panel, moves, help] = ["main", "panel", "moves", "help"].map(byId);
let session, name, done, card;

// One step at a time, so that a second key press can't land on a card that nobody has seen.
const step = (action) => async (...values) => {
  if (main.ariaBusy === "true") return;
  main.ariaBusy = "true";
  try {
    await action(...values);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    if (error.status === 409) await recover();
    if (!byId("problem")) notice("This page is locked");
    byId("problem").textContent = error.message;
  } finally {
    main.ariaBusy = "false";
  }
};

async function recover() {
  ({ done } = await ask("progress", { name }));
  await open(Math.min(card?.place ?? 0, done.length - 1));
}

const slot = () => `unsaved ${name} ${card.card} ${card.seen}`;
const work = {
  kept: () => JSON.parse(sessionStorage.getItem(slot())),
  keep: (value) => {
    sessionStorage.setItem(slot(), JSON.stringify(value));
    byId("saved").hidden = value !== null;
  },
  redraw: () => draw(cards[session.mode](card, work)),
  decide: step(async (action, value) => {
    if (action === "answer" && player.hasFailed()) {
      throw new Refusal("This one can't be answered without its video. Go on to the next.");
    }
    const saved = await ask("decide", { name, card: card.card, seen: card.seen, action, value });
    sessionStorage.removeItem(slot());
    if (saved.of !== done.length) await recover(); // Restarted with other questions.
    card = saved;
    done[card.place] = card.done;
    await (card.done ? openNextToDo() : open(card.place));
  }),
};

function draw(nodes) {
  panel.replaceChildren(...nodes.filter(Boolean));
  (panel.querySelector("[autofocus]") ?? panel).focus({ preventScroll: true });
  const count = done?.filter(Boolean).length;
  byId("count").textContent = done ? `${count} of ${done.length} done` : "";
  byId("progress").value = done ? count / done.length : 0;
}

function notice(title, ...nodes) {
  moves.hidden = true;
  player.show({});
  draw([make("h1", {}, title), ...nodes, make("p", { id: "problem", role: "alert" })]);
}

async function open(place) {
  card = await ask("card", { name, place });
  if (card.of !== done.length) ({ done } = await ask("progress", { name }));
  done[place] = card.done;
  player.show(card);
  work.redraw();
  const back = button("quiet", "Previous", "ArrowLeft", step(() => open(place - 1)));
  const on = step(() => (place + 1 < done.length ? open(place + 1) : finish()));
  back.disabled = place === 0;
  moves.hidden = false;
  moves.replaceChildren(
    back,
    make("span", { id: "place" }, `${place + 1} / ${done.length}`),
    button("quiet", "Next", "ArrowRight", on),
    make("span", { id: "saved", hidden: work.kept() !== null }, card.done && "Saved"),
    button("quiet.apart", "Next to do", "/", step(openNextToDo)),
    button("quiet", "Finish for now", "End", step(finish)),
  );
  scrollTo(0, 0);
}

function openNextToDo() {
  const next = done.indexOf(false, (card?.place ?? -1) + 1);
  return next < 0 ? finish() : open(next);
}

async function finish() {
  ({ done } = await ask("progress", { name }));
  const left = done.filter((each) => !each).length;
  const last = card?.place ?? done.length - 1;
  const state = make("p.hint", { id: "state" }, "Bringing the results up to date…");
  const actions = [
    left > 0 && button("primary", "Go on", "Enter", step(() => open(done.indexOf(false)))),
    button("plain", "Go back", "ArrowLeft", step(() => open(Math.min(last, done.length - 1)))),
    !session.name && button("plain", "Change reviewer", "N", askName),
  ];
  notice(
    left ? `${left} still to do` : "All done. Thank you.",
    make("p", {}, "Every decision is saved, so you can close this tab."),
    state,
    make("div.actions", {}, actions),
  );
  const waiting = "The results can't be updated yet. The terminal says why.";
  ask("update").then(
    ({ updated }) => (state.textContent = updated ? UPDATED[session.mode] : waiting),
    (error) => (state.textContent = error.message),
  );
}

function askName() {
  const [title, about] = TASKS[session.mode];
  const value = localStorage.getItem("name") ?? "";
  const input = make("input", { type: "text", value, autofocus: true, dir: "auto" });
  done = null;
  byId("who").textContent = "";
  sessionStorage.removeItem("name");
  notice(
    title,
    make("p", {}, about),
    make("label.block", {}, make("h2", {}, "Your name"), input),
    make("p.hint", {}, "Your decisions are saved under it. Use the same one to go on later."),
    make("div.actions", {}, button("primary", "Start", "Enter", step(() => begin(input.value)))),
  );
  input.select();
}

async function begin(typed) {
  ({ name, done } = await ask("progress", { name: typed }));
  for (const storage of [sessionStorage, localStorage]) storage.setItem("name", name);
  byId("who").textContent = name;
  card = null;
  await openNextToDo();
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
  if (event.altKey || event.isComposing || help.open || isTaken(event)) return;
  const key = event.key.toLowerCase();
  if ((event.ctrlKey || event.metaKey) && key !== "enter") return;
  const control = [...document.querySelectorAll("[data-keys]")].find(
    (node) => node.checkVisibility() && node.dataset.keys.split(" ").includes(key),
  );
  const others = { "?": () => help.showModal(), escape: () => panel.focus() };
  const act = control ? () => control.click() : (others[key] ?? player.keys[key]);
  if (!act) return;
  event.preventDefault();
  // A key that is held down may move along, but never decides twice.
  if (!event.repeat || !panel.contains(control)) act();
});
addEventListener("beforeinput", (event) => {
  if (main.ariaBusy === "true") event.preventDefault(); // It would be typed after the saving.
});
byId("show-help").onclick = () => help.showModal();
help.onclick = () => help.close();
addEventListener("beforeunload", (event) => {
  if (main.ariaBusy === "true" && !byId("connection").hidden) event.preventDefault();
});

main.ariaBusy = "false";
step(async () => {
  session = await enter();
  byId("task").textContent = TASKS[session.mode][0];
  const known = session.name ?? sessionStorage.getItem("name");
  await (known ? begin(known) : askName());
})();
