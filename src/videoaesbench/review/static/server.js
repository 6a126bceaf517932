// Talking to the server. A request waits out a restart, so no decision is dropped.

import { byId } from "./dom.js";

const link = new URLSearchParams(location.search).get("token");
let pass = null;

export class Refusal extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

export const pause = (ms) => new Promise((resume) => setTimeout(resume, ms));

function post(name, body, key = pass) {
  return fetch(`/api/${name}`, {
    method: "POST",
    headers: { "Content-Type": "application/json", Authorization: `Bearer ${key}` },
    body: JSON.stringify(body),
    keepalive: name === "update", // It is also sent as the tab closes.
  });
}

export async function ask(name, body = {}, key = pass) {
  const banner = byId("connection");
  for (;;) {
    const response = await post(name, body, key).catch(() => null);
    const reply = await response?.json().catch(() => null);
    banner.hidden = Boolean(reply) && response.status !== 503;
    if (banner.hidden) {
      if (response.ok) return reply;
      throw new Refusal(reply.error, response.status);
    }
    const cause = reply?.error ?? "The server has stopped. Run the same command again.";
    banner.textContent = `${cause} This page then goes on, with nothing lost.`;
    await pause(400);
  }
}

// The link's token is good for one start, and the pass that it earns outlasts a restart.
export async function enter() {
  const kept = sessionStorage.getItem("pass") ?? localStorage.getItem("pass");
  const session = await ask("start", {}, link ?? kept).catch(() => ask("start", {}, kept));
  pass = session.pass;
  for (const storage of [sessionStorage, localStorage]) storage.setItem("pass", pass);
  history.replaceState(null, "", "/");
  addEventListener("pagehide", () => post("update", {}).catch(() => {}));
  return session;
}
