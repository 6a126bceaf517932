// What each mode shows of a card. `work` can `decide` and `redraw`, and can `keep` whatever is
// still `unsaved`.

import { choiceInput, choices, listed } from "./choices.js";
import { button, make, problem, prose, titled, withKeys } from "./dom.js";
import { asEdit, editor } from "./editor.js";
import * as player from "./player.js";

const INSTRUCTIONS = {
  single_choice: "Choose one",
  multiple_choice: "Choose all that are right",
  true_false: "True or false?",
  open_ended: "Answer in two or three sentences",
};
const POINTS = ["Wrong", "Partly right", "Right"];

const sentence = (text) => text[0].toUpperCase() + text.slice(1);
const pressed = (node, state) => Object.assign(node, { ariaPressed: String(state) });

// The decision that the unsaved work on this card amounts to, if any.
export function pending(card, work) {
  const [answer, changed] = ["answer", "edit"].map(work.unsaved);
  if ("key" in card) return changed && { action: "edit", value: asEdit(card, changed) };
  return answer && { action: "answer", value: answer };
}

function heading(card, label) {
  const edited = card.edited && make("span.tag", {}, "Edited");
  return [make("p.eyebrow", {}, label, edited), prose("h1", card.question)];
}

// A button for each point of a scale, which the point's own key presses.
function scale(ariaLabel, steps, given, decide) {
  const buttons = steps.map(([points, name, meaning]) => {
    const text = make("span", {}, make("b", {}, name), meaning && make("small", {}, meaning));
    return pressed(button("option", text, String(points), () => decide(points)), given === points);
  });
  return make("div.options", { role: "group", ariaLabel }, buttons);
}

export function grade(card, work) {
  const steps = card.scale.map(([points, meaning]) => [points, POINTS[points], sentence(meaning)]);
  const texts = [
    ...heading(card, "Question"),
    titled("Reference", prose("p.reference", card.reference)),
    titled("Reply", prose("p.reply", card.reply)),
  ];
  return [
    make("div.texts", { tabIndex: 0 }, texts),
    scale("Grade", steps, card.points, (points) => work.decide("grade", points)),
    problem(),
  ];
}

export function rate(card, work) {
  const steps = card.levels.map((level, at) => [at + 1, sentence(level)]);
  return [
    ...heading({ question: "How beautiful and well made does this video look?" }, "Your rating"),
    scale("Rating", steps, card.rating, (points) => work.decide("rate", points)),
    problem(),
  ];
}

export function test(card, work, label = "Save and go on", other = null) {
  const given = work.unsaved("answer") ?? card.answer ?? "";
  const form = make("form", { onsubmit: (event) => event.preventDefault() });
  const answer = () => new FormData(form).getAll("choice").join(", ");
  form.oninput = () => work.keep("answer", answer().trim() && answer() !== card.answer && answer());
  if (card.type === "open_ended") {
    const box = { name: "choice", value: given, rows: 6, ariaLabel: "Your answer", dir: "auto" };
    form.append(make("textarea", { ...box, autofocus: true }));
  }
  const options = choices(card).map(([value, text], at) => {
    const input = withKeys(choiceInput(card, value, listed(given).includes(value)), value[0], at + 1);
    return make("label.option", {}, input, make("kbd", {}, value[0]), prose("span", text));
  });
  const save = button("primary", label, "Enter", () => work.decide("answer", answer()));
  form.append(make("div.options", {}, options), problem(), make("div.actions", {}, save, other));
  return [...heading(card, INSTRUCTIONS[card.type]), form];
}

export function check(card, work) {
  const verdict = (action, label, key, reason) =>
    pressed(button(action, label, key, () => work.decide(action, reason)), card.verdict === action);
  if (!("key" in card)) {
    const reject = player.hasFailed() && verdict("reject", "Reject: it won't play", "R", "unplayable");
    const kept = work.unsaved("edit") && make("p.hint", {}, "Your edit is kept, and opens once you answer.");
    return [changes(card), ...test(card, work, "Answer and see the key", reject), kept];
  }
  const editing = () => [changes(card), editor(card, work)];
  if (work.unsaved("edit")) return editing();
  const edit = button("plain", "Edit", "E", () => work.redraw(editing));
  const flags = card.flags.map((flag) => prose("li", flag));
  const flagged = card.edited ? "Flags, from before the edit" : "Flags";
  return [
    changes(card),
    ...heading(card, prose("span.about", card.about.join(" · "))),
    ...revealed(card),
    flags.length > 0 && titled(flagged, make("ul.flags", {}, flags)),
    problem(),
    make("div.actions", {}, verdict("accept", "Accept", "A"), edit, verdict("reject", "Reject", "R")),
  ];
}

function changes(card) {
  const rows = card.changes.map((change) =>
    make("li", {}, make("b", {}, `${change.part}: `), prose("del", change.old), " → ", prose("ins", change.new)),
  );
  return rows.length > 0 && titled("Changed since you last saw it", make("ul.changes", {}, rows));
}

function revealed(card) {
  if (card.type === "open_ended") {
    return [
      titled("Reference", prose("p.reference", card.key)),
      card.answer && titled("Your answer", prose("p.reply", card.answer)),
    ];
  }
  const rows = choices(card).map(([value, text]) => {
    const [right, yours] = [card.key, card.answer].map((reply) => listed(reply).includes(value));
    return make(
      `div.option.${right ? "right" : yours ? "wrong" : "other"}`,
      {},
      make("span.letter", {}, value[0]),
      prose("span", text),
      yours && make("span.tag", {}, "Your answer"),
      right && make("span.tag.key", {}, "Key"),
    );
  });
  return [make("div.options", {}, rows)];
}
