// The video, or the pair. It has no sound, since a model hears none.

import { byId, make } from "./dom.js";
import { ask, pause } from "./server.js";

const STEP = 1 / 25;
const stage = byId("stage");
const videos = () => [...stage.querySelectorAll("video")];
let showing;

export const hasFailed = () => Boolean(stage.querySelector(".failed"));

export function show({ card, videos: ids = [], next_videos: upcoming = [] }) {
  stage.hidden = !ids.length;
  if (card !== showing) {
    showing = card;
    for (const video of videos()) unload(video);
    stage.replaceChildren(...ids.map((id, at) => screen(id, ids.length > 1 && `Video ${at + 1}`)));
  }
  for (const video of upcoming) ask("prepare", { video }).catch(() => {});
}

// A video that is merely removed keeps one of the browser's few connections.
function unload(video) {
  video.onerror = null;
  video.removeAttribute("src");
  video.load();
}

function screen(id, caption) {
  const video = make("video", { muted: true, loop: true, autoplay: true, playsInline: true });
  const note = make("p.note", {}, "Preparing the video…");
  const bar = make("input", { type: "range", max: 1, step: "any", value: 0, tabIndex: -1 });
  const figure = make("figure", {}, video, note, bar, caption && make("figcaption", {}, caption));
  bar.ariaLabel = "Time";
  bar.oninput = () => video.duration && (video.currentTime = bar.value * video.duration);
  bar.onchange = () => bar.blur();
  video.ontimeupdate = () => (bar.value = video.currentTime / video.duration || 0);
  video.onloadeddata = () => {
    note.hidden = true;
    figure.classList.toggle("upright", video.videoHeight > video.videoWidth);
  };
  video.onclick = keys[" "];

  const fail = (message) => {
    figure.classList.add("failed");
    Object.assign(note, { textContent: message, hidden: false });
  };
  // The second try mends a restart of the server, and the third a file that this browser refuses.
  let tries = 0;
  const load = async () => {
    if (++tries > 3) return fail("This browser can't play the video. It needs H.264.");
    try {
      let url;
      while (!({ url } = await ask("prepare", { video: id, as_copy: tries > 2 })).url) {
        await pause(100);
        if (!figure.isConnected) return;
      }
      if (figure.isConnected) video.src = url;
    } catch (error) {
      fail(error.message);
    }
  };
  video.onerror = load;
  load();
  return figure;
}

const play = (video) => video.play().catch(() => {});

function step(seconds) {
  for (const video of videos()) {
    video.pause();
    video.currentTime += seconds;
  }
}

export const keys = {
  " ": () => {
    const paused = videos().some((video) => video.paused);
    videos().forEach(paused ? play : (video) => video.pause());
  },
  ",": () => step(-STEP),
  ".": () => step(STEP),
  home: () => videos().forEach((video) => play(Object.assign(video, { currentTime: 0 }))),
  "+": () => (document.fullscreenElement ? document.exitFullscreen() : stage.requestFullscreen()),
};
