// Building the page. Strings only ever become text nodes, never markup.

export const byId = (id) => document.getElementById(id);

export function make(spec, properties, ...children) {
  const [tag, ...classes] = spec.split(".");
  const node = Object.assign(document.createElement(tag), properties);
  node.classList.add(...classes);
  node.append(...children.flat().filter(Boolean));
  return node;
}

// A control that these keys press, for as long as it is on the page.
export function withKeys(node, ...keys) {
  node.dataset.keys = keys.join(" ").toLowerCase();
  return node;
}

const CAPS = { ArrowLeft: "←", ArrowRight: "→", Escape: "Esc" };

export function button(kind, label, key, onclick) {
  const node = make(`button.${kind}`, { type: "button", onclick }, label);
  if (!key) return node;
  node.append(make("kbd", { ariaHidden: "true" }, CAPS[key] ?? key));
  return withKeys(node, key);
}

export const prose = (spec, text) => make(`${spec}.prose`, { dir: "auto" }, text);

export const titled = (title, ...children) =>
  make("div.block", {}, make("h2", {}, title), ...children);

export const problem = () => make("p", { id: "problem", role: "alert" });
