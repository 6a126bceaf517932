// A closed question's options, and an answer as the server spells it: "A, C" or "True".

import { make } from "./dom.js";

export const listed = (answer) => (answer ? answer.split(", ") : []);

// Each option's value and text.
export function choices(card) {
  if (card.type === "true_false") return ["True", "False"].map((word) => [word, word]);
  return card.options.map((text, at) => [String.fromCharCode(65 + at), text]);
}

export function choiceInput(card, value, checked) {
  const type = card.type === "multiple_choice" ? "checkbox" : "radio";
  return make("input", { type, name: "choice", value, checked });
}
