"use strict";

// Moving across a clip shows the frame at that point of it.
for (const screen of document.querySelectorAll(".screen:has(.still)")) {
  const { style } = screen.closest(".scrub");
  const [frames, columns] = ["--frames", "--columns"].map((name) => +style.getPropertyValue(name));
  screen.classList.toggle("moving", frames > 1);
  screen.addEventListener("pointermove", (event) => {
    const box = screen.getBoundingClientRect();
    const share = Math.min(0.999, Math.max(0, (event.clientX - box.left) / box.width));
    const at = Math.floor(share * frames);
    screen.firstElementChild.style.cssText = `--x:${at % columns};--y:${Math.floor(at / columns)}`;
  });
}

const filters = document.getElementById("filters");
const clips = [...document.querySelectorAll(".clip")].map((element) => ({
  element,
  scores: JSON.parse(element.dataset.scores),
  text: element.textContent.toLowerCase(),
}));

function arrange() {
  const { group, criterion, order, search } = Object.fromEntries(new FormData(filters));
  const key = (clip) => (clip.scores[criterion] === null ? 9 : order * clip.scores[criterion]);
  for (const { element, scores, text } of clips.toSorted((a, b) => key(a) - key(b))) {
    const badge = element.querySelector(".badge");
    badge.textContent = scores[criterion]?.toFixed(2) ?? "–";
    badge.style.setProperty("--score", scores[criterion] ?? 3);
    element.hidden = (group && element.dataset.group !== group) || !text.includes(search.toLowerCase());
    element.parentElement.append(element);
  }
}

filters?.addEventListener("input", arrange);
filters?.addEventListener("submit", (event) => event.preventDefault());
