// The video, or the pair. It has no sound, since a model hears none.

import { byId, make } from "./dom.js";
import { ask, pause } from "./server.js";

const STEP = 1 / 25;
const stage = byId("stage");
const videos = () => [...stage.querySelectorAll("video")];
let showing;

export const hasFailed = () => Boolean(stage.querySelector(".failed"));
export const isShowing = () => !stage.querySelector(".note:not([hidden])");

// A pair keeps to the clock of its longer video, and the shorter one waits on its last frame.
const leader = () => videos().reduce((best, video) => (video.duration > best.duration ? video : best));

export function show({ card, videos: ids = [], next_videos: upcoming = [] }, onFailure) {
  stage.hidden = !ids.length;
  if (card !== showing) {
    showing = card;
    for (const video of videos()) unload(video);
    stage.replaceChildren(...ids.map((id, at) => screen(id, ids.length > 1 && `Video ${at + 1}`, onFailure)));
  }
  for (const video of upcoming) ask("prepare", { video }).catch(() => {});
}

// A video that is merely removed keeps one of the browser's few connections.
function unload(video) {
  video.onerror = video.onloadeddata = video.ontimeupdate = video.onended = null;
  video.removeAttribute("src");
  video.load();
}

function screen(id, caption, onFailure) {
  const video = make("video", { muted: true, loop: !caption, preload: "auto", playsInline: true });
  const note = make("p.note", {}, "Preparing the video…");
  const bar = make("input", { type: "range", max: 1, step: "any", value: 0, tabIndex: -1 });
  const figure = make("figure", {}, video, note, bar, caption && make("figcaption", {}, caption));
  bar.ariaLabel = "Time";
  bar.oninput = () => seek(bar.value * leader().duration);
  bar.onchange = () => bar.blur();
  video.ontimeupdate = keepInStep;
  video.onended = () => video === leader() && keys.home();
  video.onloadeddata = () => {
    note.hidden = true;
    figure.classList.toggle("upright", video.videoHeight > video.videoWidth);
    if (isShowing()) keys.home();
  };
  video.onclick = keys[" "];

  const fail = (message) => {
    figure.classList.add("failed");
    Object.assign(note, { textContent: message, hidden: false });
    if (figure.isConnected) onFailure();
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

function keepInStep() {
  const { currentTime: now, duration, paused } = leader();
  for (const bar of stage.querySelectorAll("input")) bar.value = now / duration || 0;
  for (const video of videos().filter((each) => !paused && !each.seeking && now < each.duration)) {
    // A small lag is made up by speed, since a seek takes time and would cause the next.
    const lag = now - video.currentTime;
    if (Math.abs(lag) > 0.4) video.currentTime = now;
    else video.playbackRate = Math.abs(lag) < STEP / 2 ? 1 : 1 + 2 * lag;
    if (video.paused && !video.ended) video.play().catch(() => {});
  }
}

function seek(time) {
  if (!isShowing()) return;
  for (const video of videos()) video.currentTime = Math.min(time, video.duration);
}

function play() {
  // A video that has ended would start again by itself.
  const due = videos().filter((video) => video === leader() || video.currentTime < video.duration);
  if (isShowing()) for (const video of due) video.play().catch(() => {});
}

const stop = () => videos().forEach((video) => video.pause());

function step(seconds) {
  stop();
  if (!stage.hidden) seek(leader().currentTime + seconds);
}

export const keys = {
  " ": () => (videos().every((video) => video.paused) ? play() : stop()),
  ",": () => step(-STEP),
  ".": () => step(STEP),
  home: () => {
    seek(0);
    play();
  },
  "+": () => (document.fullscreenElement ? document.exitFullscreen() : stage.requestFullscreen()),
};
