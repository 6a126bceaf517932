// What each mode shows of a card. `work` has `decide`, `redraw`, and `keep` and `kept`, which
// hold whatever is typed but not yet saved.

import { button, make, prose, titled, withKeys } from "./dom.js";

const INSTRUCTIONS = {
  single_choice: "Choose one",
  multiple_choice: "Choose all that are right",
  true_false: "True or false?",
  open_ended: "Answer in two or three sentences",
};
const POINTS = ["Wrong", "Partly right", "Right"];

const letter = (place) => String.fromCharCode(65 + place);
const listed = (reply) => reply?.split(", ") ?? [];
const sentence = (text) => text[0].toUpperCase() + text.slice(1);
const problem = () => make("p", { id: "problem", role: "alert" });

function choices(card) {
  if (card.type !== "true_false") return card.options.map((text, at) => [letter(at), text]);
  return ["True", "False"].map((word) => [word, word]);
}

function heading(card, label) {
  const edited = card.edited && make("span.tag", {}, "Edited");
  return [make("p.eyebrow", {}, label, edited), prose("h1", card.question)];
}

function choiceInput(card, value, checked) {
  const type = card.type === "multiple_choice" ? "checkbox" : "radio";
  return make("input", { type, name: "choice", value, checked });
}

export function grade(card, work) {
  const scale = card.scale.map(([points, meaning]) => {
    const text = make("span", {}, make("b", {}, POINTS[points]), make("small", {}, sentence(meaning)));
    const node = button("option", text, String(points), () => work.decide("grade", points));
    node.ariaPressed = String(card.points === points);
    return node;
  });
  return [
    ...heading(card, "Question"),
    titled("Reference", prose("p.reference", card.reference)),
    titled("Reply", Object.assign(prose("p.reply", card.reply), { tabIndex: 0 })),
    make("div.options", { role: "group", ariaLabel: "Grade" }, scale),
    problem(),
  ];
}

export function test(card, work, label = "Save and go on") {
  const given = work.kept() ?? card.answer ?? "";
  const form = make("form", { onsubmit: (event) => event.preventDefault() });
  const answer = () => new FormData(form).getAll("choice").join(", ");
  form.oninput = () => work.keep(answer());
  if (card.type === "open_ended") {
    const box = { name: "choice", value: given, rows: 6, ariaLabel: "Your answer", dir: "auto" };
    form.append(make("textarea", { ...box, autofocus: true }));
  }
  const options = choices(card).map(([value, text], at) => {
    const input = withKeys(choiceInput(card, value, listed(given).includes(value)), value[0], at + 1);
    return make("label.option", {}, input, make("kbd", {}, value[0]), prose("span", text));
  });
  const save = button("primary", label, "Enter", () => work.decide("answer", answer()));
  form.append(make("div.options", {}, options), problem(), make("div.actions", {}, save));
  return [...heading(card, INSTRUCTIONS[card.type]), form];
}

export function check(card, work) {
  if (!("key" in card)) return test(card, work, "Answer and see the key");
  if (work.kept()) return editor(card, work);
  const verdict = (action, label, key) => {
    const node = button(action, label, key, () => work.decide(action));
    node.ariaPressed = String(card.verdict === action);
    return node;
  };
  const edit = button("plain", "Edit", "E", () => {
    work.keep({ question: card.question, options: card.options, key: card.key });
    work.redraw();
  });
  const flags = card.flags.map((flag) => prose("li", flag));
  const flagged = card.edited ? "Flags, from before the edit" : "Flags";
  return [
    ...heading(card, card.about.join(" · ")),
    ...revealed(card),
    flags.length > 0 && titled(flagged, make("ul.flags", {}, flags)),
    problem(),
    make("div.actions", {}, verdict("accept", "Accept", "A"), edit, verdict("reject", "Reject", "R")),
  ];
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

function editor(card, work) {
  const draft = work.kept();
  const form = make("form", { onsubmit: (event) => event.preventDefault() });
  const read = () => {
    const data = new FormData(form);
    const key = data.getAll("choice").join(", ");
    return { question: data.get("question"), options: data.getAll("option"), key };
  };
  const box = (name, value, ariaLabel, rows) =>
    make("textarea", { name, value, ariaLabel, rows, dir: "auto", autofocus: name === "question" });
  const rows = choices(card).map(([value], at) => {
    const input = choiceInput(card, value, listed(draft.key).includes(value));
    input.ariaLabel = `${value} is right`;
    const mark = make("label", {}, input, value);
    const text = at in draft.options && box("option", draft.options[at], `Option ${value}`, 1);
    return make("div.row", {}, mark, text);
  });
  const save = button("primary", "Save and accept", "Enter", () => {
    const { question, options, key } = read();
    const keys = { multiple_choice: listed(key), true_false: key === "True" };
    work.decide("edit", { question, options, answer: keys[card.type] ?? key });
  });
  const cancel = button("plain", "Cancel", "Escape", () => {
    work.keep(null);
    work.redraw();
  });
  form.oninput = () => work.keep(read());
  form.append(
    titled("Question", box("question", draft.question, "Question", 3)),
    card.type === "open_ended"
      ? titled("Reference", box("choice", draft.key, "Reference", 6))
      : titled("Mark the key", rows),
    make("p.hint", {}, "An edit makes a new version, which others have to accept afresh."),
    problem(),
    make("div.actions", {}, save, cancel),
  );
  return [form];
}
