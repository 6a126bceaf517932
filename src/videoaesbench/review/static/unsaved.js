// What a person has chosen or typed on a card but not yet saved. It outlasts the tab.
// There are two kinds: an "answer", and an "edit", which holds only the fields that were changed.

const KINDS = ["answer", "edit"];

export function unsavedOf(name, card) {
  const slot = (kind) => `unsaved ${kind} ${card} ${name}`;
  const get = (kind) => JSON.parse(localStorage.getItem(slot(kind)));
  const set = (kind, value) =>
    value ? localStorage.setItem(slot(kind), JSON.stringify(value)) : localStorage.removeItem(slot(kind));
  return { get, set, any: () => KINDS.some(get) };
}
