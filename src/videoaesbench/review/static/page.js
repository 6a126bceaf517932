// Moving through the cards. Every move first saves what was chosen or typed on the card it leaves.

import * as cards from "./cards.js";
import { button, byId, make, problem } from "./dom.js";
import { hold, whileBusy } from "./input.js";
import * as player from "./player.js";
import { Refusal, ask, enter } from "./server.js";
import { unsavedOf } from "./unsaved.js";

// Each mode's title, its instruction, and what has become of the decisions at the end.
const TASKS = {
  grade: [
    "Grade replies",
    "Compare each reply with the reference, and give it 0, 1 or 2.",
    "The run's results and report are up to date.",
  ],
  test: [
    "Take the test",
    "Watch each video and answer as well as you can. No key is shown.",
    "Your answers are now a run, whose folder the terminal names.",
  ],
  check: [
    "Check drafts",
    "Answer each draft, see its key, then accept, edit or reject it.",
    "The command's --export writes the drafts that enough people accepted.",
  ],
  rate: [
    "Rate videos",
    "Watch each video, and rate how beautiful and well made it looks, from 1 to 5.",
    "The command's --export writes everyone's ratings as a table.",
  ],
};
const NEEDS_VIDEO = ["answer", "rate"];
const [panel, moves] = ["panel", "moves"].map(byId);
let session, progress, card; // `progress` has the `name`, and the `cards` with which are `done`.

const unsaved = (id = card.card) => unsavedOf(progress.name, id);
const toDo = () => progress.cards.map((id, place) => !progress.done[place] || unsaved(id).any());
const refresh = async (name = progress.name) => (progress = await ask("progress", { name }));

const step = (action) =>
  whileBusy(async (...values) => {
    try {
      await action(...values);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      if (error.status === 409) await reopen();
      if (!byId("problem")) notice("This page is locked");
      byId("problem").textContent = error.message;
      byId("problem").scrollIntoView({ block: "center" });
    }
  });

const move = (action) =>
  step(async () => {
    const pending = cards.pending(card, work);
    // An answer with no video to go by stays unsaved, and the last page counts it.
    if (pending && (pending.action === "edit" || player.isShowing())) await save(pending);
    await action();
  });

async function save({ action, value }) {
  const sent = { name: progress.name, card: card.card, seen: card.seen, action, value };
  await take(await ask("decide", sent));
  unsaved().set(action, null);
}

// What a card may do.
const work = {
  unsaved: (kind) => unsaved().get(kind),
  keep: (kind, value) => {
    unsaved().set(kind, value);
    drawStatus();
  },
  redraw: (view = cards[session.mode]) => draw(view(card, work)),
  decide: step(async (action, value) => {
    if (NEEDS_VIDEO.includes(action) && !player.isShowing()) {
      const failed = "This one needs its video, which won't play.";
      throw new Refusal(player.hasFailed() ? failed : "Wait for the video, and watch it first.");
    }
    await save({ action, value });
    await (action === "answer" && toDo()[card.place] ? open(card.place) : openNextToDo());
  }),
};

function draw(nodes) {
  panel.replaceChildren(...nodes.filter(Boolean));
  (panel.querySelector("[autofocus]") ?? panel).focus({ preventScroll: true });
  const [count, all] = [progress?.done.filter(Boolean).length, progress?.done.length];
  byId("count").textContent = progress ? `${count} of ${all} done` : "";
  byId("progress").value = progress ? count / all : 0;
  if (progress) hold();
}

function drawStatus() {
  const text = unsaved().any() ? "Not saved yet" : card.done ? "Saved" : "";
  Object.assign(byId("saved"), { textContent: text, className: text === "Saved" ? "done" : "" });
}

function notice(title, ...nodes) {
  moves.hidden = true;
  player.show({});
  draw([make("h1", {}, title), ...nodes, problem()]);
}

// The cards can change under the page, as when a run is made again.
async function take(sent) {
  card = sent;
  if (card.of !== progress.cards.length || card.card !== progress.cards[card.place]) await refresh();
  progress.done[card.place] = card.done;
}

async function reopen() {
  await refresh();
  const place = progress.cards.indexOf(card?.card);
  await open(place < 0 ? Math.min(card?.place ?? 0, progress.cards.length - 1) : place);
}

async function open(place) {
  await take(await ask("card", { name: progress.name, place }));
  if ("key" in card) unsaved().set("answer", null); // It was given in another tab.
  const back = button("quiet", "Previous", "ArrowLeft", move(() => open(place - 1)));
  const on = move(() => (place + 1 < card.of ? open(place + 1) : finish()));
  back.disabled = place === 0;
  moves.hidden = false;
  moves.replaceChildren(
    back,
    make("span", { id: "place" }, `${place + 1} / ${card.of}`),
    button("quiet", "Next", "ArrowRight", on),
    make("span", { id: "saved" }),
    button("quiet.apart", "Next to do", "/", move(openNextToDo)),
    button("quiet", "Finish for now", "End", move(finish)),
  );
  player.show(card, () => work.redraw());
  work.redraw();
  drawStatus();
  scrollTo(0, 0);
}

function openNextToDo() {
  const next = toDo().indexOf(true, (card?.place ?? -1) + 1);
  return next < 0 ? finish() : open(next);
}

async function finish() {
  await refresh();
  const left = toDo().filter(Boolean).length;
  const kept = progress.cards.flatMap((id, place) => (unsaved(id).any() ? [place + 1] : []));
  const began = progress.done.includes(true);
  const state = make("p.hint", { id: "state", hidden: !began }, "Bringing the results up to date…");
  const actions = [
    left > 0 && button("primary", "Go on", "Enter", step(() => open(toDo().indexOf(true)))),
    button("plain", "Go back", "ArrowLeft", step(reopen)),
    !session.name && button("plain", "Change reviewer", "N", askName),
  ];
  const saved = began ? "Every decision is saved, so you can close this tab." : "Nothing is done yet.";
  notice(
    left ? `${left} still to do` : progress.current ? "All done. Thank you." : "Done for now",
    make("p", {}, kept.length ? `Your work on card ${kept.join(", ")} is not saved yet.` : saved),
    !progress.current && make("p", {}, "The cards may have changed. The terminal says more."),
    state,
    make("div.actions", {}, actions),
  );
  const waiting = "The results can't be updated yet. The terminal says why.";
  ask("update").then(
    ({ updated }) => (state.textContent = updated ? TASKS[session.mode][2] : waiting),
    (error) => (state.textContent = error.message),
  );
}

function askName() {
  const [title, about] = TASKS[session.mode];
  const value = localStorage.getItem("name") ?? "";
  const input = make("input", { type: "text", value, autofocus: true, dir: "auto" });
  progress = null;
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
  const { name } = await refresh(typed);
  for (const storage of [sessionStorage, localStorage]) storage.setItem("name", name);
  byId("who").textContent = name;
  card = null;
  await openNextToDo();
}

addEventListener("beforeunload", (event) => {
  const waiting = byId("main").ariaBusy === "true" && !byId("connection").hidden;
  if (waiting || (!moves.hidden && unsaved().any())) event.preventDefault();
});

step(async () => {
  session = await enter();
  byId("task").textContent = TASKS[session.mode][0];
  const known = session.name ?? sessionStorage.getItem("name");
  await (known ? begin(known) : askName());
})();
