// Editing a draft. Only the changed fields are kept, so they can be laid over someone else's edit.

import { choiceInput, choices, listed } from "./choices.js";
import { button, make, problem, titled } from "./dom.js";

const fields = (card) => ({ question: card.question, key: card.key, ...card.options });

export function asEdit(card, changed) {
  const { question, key, ...options } = { ...fields(card), ...changed };
  const keys = { multiple_choice: listed(key), true_false: key === "True" };
  return { question, options: Object.values(options), answer: keys[card.type] ?? key };
}

export function editor(card, work) {
  const shown = { ...fields(card), ...work.unsaved("edit") };
  const form = make("form", { onsubmit: (event) => event.preventDefault() });
  const box = (name, value, ariaLabel, rows) =>
    make("textarea", { name, value, ariaLabel, rows, dir: "auto", autofocus: name === "question" });
  const rows = choices(card).map(([value], at) => {
    const input = choiceInput(card, value, listed(shown.key).includes(value));
    input.ariaLabel = `${value} is right`;
    const text = at in card.options && box("option", shown[at], `Option ${value}`, 1);
    return make("div.row", {}, make("label", {}, input, value), text);
  });
  const save = button("primary", "Save and accept", "Enter", () =>
    work.decide("edit", asEdit(card, work.unsaved("edit"))),
  );
  const close = () => {
    work.keep("edit", null);
    work.redraw();
  };
  // Esc is a reflex, so it closes the editor only while there is nothing to lose.
  const [cancel, discard] = [button("plain", "Cancel", "Escape", close), button("plain", "Discard changes", null, close)];
  const offer = () => {
    cancel.hidden = Boolean(work.unsaved("edit"));
    discard.hidden = !cancel.hidden;
  };
  form.oninput = () => {
    const data = new FormData(form);
    const key = data.getAll("choice").join(", ");
    const now = fields({ question: data.get("question"), key, options: data.getAll("option") });
    const changed = Object.entries(now).filter(([name, value]) => value !== fields(card)[name]);
    work.keep("edit", changed.length > 0 && Object.fromEntries(changed));
    offer();
  };
  offer();
  form.append(
    titled("Question", box("question", shown.question, "Question", 3)),
    card.type === "open_ended"
      ? titled("Reference", box("choice", shown.key, "Reference", 6))
      : titled("Mark the key", rows),
    make("p.hint", {}, "An edit makes a new version, which others have to accept afresh."),
    problem(),
    make("div.actions", {}, save, cancel, discard),
  );
  return form;
}
