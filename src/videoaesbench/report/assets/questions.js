// The browser of questions. Text reaches the page only as text nodes, never as markup.
"use strict";

const { words, pictures } = JSON.parse(document.getElementById("data").textContent);
const { fields, questions, texts } = words;
const { runs, sheets } = pictures;
const several = runs.length > 1;
const PAGE = 20;
const OUTCOMES = {
  right: "Right", partly: "Partly right", wrong: "Wrong",
  no_answer: "No answer", failed: "Failed", unjudged: "Unjudged", not_asked: "Not asked",
};
for (const run of runs) run.views = new Map(run.views);
for (const question of questions) question.grades = question.given.map(place => question.answers[place] ?? null);

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.flat(2).filter(Boolean));
  return element;
}

// Frames

function frame(sheet, place, tag = "span", ...extras) {
  const rows = Math.ceil(sheet.times.length / sheet.columns);
  const image = make("img", { src: sheet.url, alt: "" });
  Object.assign(image.style, {
    width: `${100 * sheet.columns}%`,
    height: `${100 * rows}%`,
    left: `${-100 * (place % sheet.columns)}%`,
    top: `${-100 * Math.floor(place / sheet.columns)}%`,
  });
  const tile = make(tag, { className: "frame" }, image, extras);
  tile.style.aspectRatio = `${sheet.width} / ${sheet.height}`;
  return tile;
}

// For each of a question's videos: a sheet's number, and the places in it that a run was shown.
function viewsOf(question, index) {
  const grade = question.grades[index];
  if (grade?.reply === undefined) return [];
  return (grade.videos ?? question.videos).map(video => runs[index].views.get(texts[video]));
}

function poster(question) {
  if (!sheets.length) return null;
  const view = runs.flatMap((_, index) => viewsOf(question, index)).find(Boolean);
  if (!view) return make("span", { className: "poster" });
  const [sheet, places] = [sheets[view[0]], view[1]];
  const tile = frame(sheet, places[places.length >> 1]);
  tile.style.width = `${Math.min(90, 52 * sheet.width / sheet.height)}px`;
  return make("span", { className: "poster" }, tile);
}

// A frame from each of a few videos, to head the page.
function reel() {
  const views = runs.map(run => [...run.views.values()]).find(own => own.length > 1) ?? [];
  const step = Math.max(1, Math.floor(views.length / 12));
  return views.filter((_, index) => index % step === 0).slice(0, 16)
    .map(([sheet, places]) => frame(sheets[sheet], places[places.length >> 1]));
}

function framesSeen(question, index) {
  const run = runs[index];
  if (run.noFrames) return [make("p", { className: "note" }, run.noFrames)];
  return viewsOf(question, index).map((view, video) => {
    if (!view) return make("p", { className: "note" }, "This report has no frames of this video.");
    const sheet = sheets[view[0]];
    const time = place => run.control !== "shuffled" && make("time", {}, `${sheet.times[place].toFixed(2)} s`);
    const grid = make("div", { className: "frames" }, view[1].map((place, order) =>
      Object.assign(frame(sheet, place, "button", time(place)), {
        ariaLabel: `Enlarge frame ${order + 1}`,
        onclick: () => enlarge(sheet, view[1], order, question.clips[video] ?? null),
      })));
    grid.style.maxWidth = `${8 * (sheet.width + 12)}px`; // Small thumbnails stay sharp.
    return grid;
  });
}

// The thumbnail at once, and then the clip at that moment, which is sharp, if it can be played.
function enlarge(sheet, places, order, link) {
  const dialog = document.getElementById("enlarged");
  const seconds = sheet.times[places[order]];
  const tile = frame(sheet, places[order]);
  tile.style.maxWidth = `${72 * sheet.width / sheet.height}vh`;
  const caption = make("span", {}, `Frame ${order + 1} of ${places.length}, at ${seconds.toFixed(2)} s`);
  if (link !== null) {
    const video = make("video", { src: `${texts[link]}#t=${(seconds + 0.006).toFixed(3)}`, muted: true });
    video.style.cssText = "position: absolute; height: 100%; visibility: hidden";
    video.onloadeddata = () => {
      if (!video.videoWidth) return;
      video.style.visibility = "visible";
      caption.append(", from the clip");
    };
    tile.append(video);
  }
  const step = by => enlarge(sheet, places, (order + by + places.length) % places.length, link);
  const button = (text, onclick) => make("button", { onclick }, text);
  dialog.replaceChildren(tile, make("div", { className: "steps" }, caption,
    button("Previous", () => step(-1)), button("Next", () => step(1)), button("Close", () => dialog.close())));
  dialog.onkeydown = ({ key }) => { if (key.startsWith("Arrow")) step(/Left|Up/.test(key) ? -1 : 1); };
  dialog.onclick = ({ target }) => { if (target === dialog) dialog.close(); };
  if (dialog.open) dialog.querySelector("button:last-child").focus();
  else dialog.showModal();
}

// Runs that were shown the same frames share one row of them.
function frameGroups(question) {
  const groups = new Map();
  runs.forEach((run, index) => {
    if (question.grades[index]?.reply === undefined) return;
    const key = JSON.stringify([run.noFrames, viewsOf(question, index)]);
    groups.set(key, [...(groups.get(key) ?? []), index]);
  });
  return [...groups.values()].map(group => {
    const who = several ? group.map(index => runs[index].name).join(", ") : "the model";
    return make("div", { className: "seen" }, make("h4", {}, `What ${who} saw${runs[group[0]].noFrames ? "" : ", in thumbnails"}`), framesSeen(question, group[0]));
  });
}

function clip(link, name) {
  const gone = (...why) => make("p", { className: "note gone" }, make("span", {}, why));
  if (link === null) return gone(`${name} has moved or changed. If it has moved, make the report with --videos.`);
  const file = () => make("a", { href: texts[link] }, name);
  const autoplay = !matchMedia("(prefers-reduced-motion)").matches;
  const video = make("video", { src: texts[link], controls: true, loop: true, muted: true, playsInline: true, autoplay });
  video.onerror = () => video.replaceWith(gone(file(), " is out of reach, or this browser can't play it."));
  // A browser that lacks the video's codec still plays the sound, with no error.
  video.onloadedmetadata = () => {
    if (!video.videoWidth) video.replaceWith(gone("This browser can't show the picture of ", file(), ". Open it in a player."));
  };
  return make("div", {}, video, make("p", { className: "note" }, file()));
}

// One question

function chip(grade, name) {
  const outcome = OUTCOMES[grade.outcome];
  return make("span", { className: `chip ${grade.outcome}` }, name ? `${name}: ${outcome}` : outcome);
}

// A chip for each run or, past a handful of runs, for each outcome.
function outcomes({ grades }) {
  if (runs.length <= 5) return grades.map((grade, index) => grade && chip(grade, several && runs[index].name));
  return Object.keys(OUTCOMES).map(outcome => {
    const count = grades.filter(grade => grade?.outcome === outcome).length;
    return count > 0 && chip({ outcome }, `${count} of ${runs.length}`);
  });
}

function key(question) {
  const answer = texts[question.key];
  const mark = () => make("small", {}, "Key");
  const options = question.options.map((option, place) => {
    const letter = String.fromCharCode(65 + place);
    const right = answer.split(", ").includes(letter);
    return make("li", { className: right ? "key" : "" }, right && mark(), make("b", {}, letter), texts[option]);
  });
  return make("ul", { className: "options" }, options.length ? options : make("li", { className: "key" }, mark(), answer));
}

function exchange(grade) {
  const row = (name, ...value) => [make("dt", {}, name), make("dd", {}, ...value)];
  const quoted = (name, text) => text !== undefined && row(name, make("pre", {}, texts[text] || "(empty)"));
  const rule = grade.rule !== undefined && ` (rule: ${texts[grade.rule]})`;
  return make("dl", {},
    several && grade.prompt !== undefined
      ? row("Prompt", make("details", {}, make("summary", {}, "Show"), make("pre", {}, texts[grade.prompt])))
      : quoted("Prompt", grade.prompt),
    quoted("Reasoning", grade.reasoning),
    quoted("Reply", grade.reply),
    (grade.read !== undefined || rule) && row("Read as", make("b", {}, texts[grade.read] ?? "nothing"), rule),
    grade.error !== undefined && row("Error", texts[grade.error]),
    (grade.verdicts ?? []).map(([judge, points, reason]) =>
      row("Verdict", make("b", {}, points === null ? "Invalid" : `${points} of 2`), ` from ${texts[judge]}`,
        texts[reason] && make("pre", {}, texts[reason]))),
  );
}

function answer(grade, index) {
  const turns = grade.rotations?.map((turn, number) =>
    make("details", {}, make("summary", {}, `Order ${number + 1}: ${OUTCOMES[turn.outcome]}`), exchange(turn)));
  return make("div", { className: "answer" },
    make("h4", {}, several ? runs[index].name : "Answer", chip(grade)), turns ?? exchange(grade));
}

function detail(question) {
  return make("div", { className: "detail" },
    make("div", { className: "pair" }, question.clips.map((link, video) => clip(link, texts[question.videos[video]])), key(question)),
    frameGroups(question),
    question.grades.map((grade, index) => grade && answer(grade, index)));
}

function card(question) {
  const facts = [question.id, ...question.tags].filter(tag => tag !== null).map(tag => texts[tag]);
  const reply = texts[question.grades[0]?.reply];
  const cause = texts[gradesOf(question, form.elements.run?.value).find(grade => grade.error !== undefined)?.error];
  if (cause) facts.splice(1, 0, cause);
  else if (!several && reply) facts.push(`“${reply.slice(0, 120)}”`);
  const element = make("details", { className: "question" },
    make("summary", {},
      poster(question),
      make("span", { className: "ask" }, texts[question.text], make("small", {}, facts.join(" · "))),
      make("span", { className: "outcomes" }, outcomes(question))));
  element.ontoggle = () => element.open ? element.append(detail(question)) : element.querySelector(".detail")?.remove();
  element.open = question === opened;
  element.firstChild.onclick = () => { // It has not toggled yet.
    if (element.open && question !== opened) return;
    opened = element.open ? undefined : question;
    remember();
  };
  return element;
}

// Filters

function menu(name, everything, choices) {
  return make("select", { name, ariaLabel: name },
    make("option", { value: "" }, everything),
    choices.map(([value, text]) => make("option", { value }, text)));
}

function fieldMenu(field, place) {
  const tags = [...new Set(questions.map(question => texts[question.tags[place]]))].filter(Boolean);
  return tags.length > 0 && menu(field, `Any ${field}`, tags.sort((a, b) => a.localeCompare(b)).map(tag => [tag, tag]));
}

// Whether the scores of the chosen run and the one that it is set against differ in that way.
const CHANGES = { "": (own, other) => own !== other, worse: (own, other) => own < other, better: (own, other) => own > other };

function differs(own, other, change) {
  return own?.score !== undefined && other?.score !== undefined && CHANGES[change ?? ""](own.score, other.score);
}

// The grade of the run with that name, or every run's.
function gradesOf(question, name) {
  return question.grades.filter((grade, index) => grade && (!name || runs[index].name === name));
}

function matcher(chosen) {
  const needle = (chosen.search ?? "").trim().toLowerCase();
  const holds = text => texts[text]?.toLowerCase().includes(needle);
  const versus = runs.findIndex(own => own.name === chosen.versus);
  const hasStatus = grade => chosen.status === "lost" ? grade.score < 1 : grade.outcome === chosen.status;
  return question => {
    const grades = gradesOf(question, chosen.run);
    return fields.every((field, place) => !chosen[field] || texts[question.tags[place]] === chosen[field])
      && grades.some(grade => (!chosen.status || hasStatus(grade))
        && (versus < 0 || differs(grade, question.grades[versus], chosen.change)))
      && (!needle || [question.id, question.text, ...question.videos, ...question.options,
        ...grades.flatMap(grade => [grade.reply, grade.error])].some(holds));
  };
}

const [form, count, list, more] = ["filters", "count", "list", "more"].map(id => document.getElementById(id));
let matching = [];
let opened; // The question that the address names.

function showUpTo(end) {
  list.append(...matching.slice(list.children.length, end).map(card));
  more.hidden = list.children.length === matching.length;
}

function chosen() {
  return [...new FormData(form)].filter(([, value]) => value);
}

function filter() {
  if (several) form.elements.change.hidden = !form.elements.versus.value;
  matching = questions.filter(matcher(Object.fromEntries(chosen())));
  count.textContent = `${matching.length.toLocaleString("en")} of ${questions.length.toLocaleString("en")} questions`;
  list.replaceChildren();
  showUpTo(Math.max(PAGE, matching.indexOf(opened) + 1));
}

// The address holds the filters and the open question, for Back, reload and a link that is sent.

function remember(replace = false) {
  const state = new URLSearchParams([...chosen(), ...(opened ? [["open", texts[opened.id]]] : [])]);
  history[replace ? "replaceState" : "pushState"](null, "", `#questions${state.size ? "?" : ""}${state}`);
}

function restore() {
  const state = new URLSearchParams(location.hash.replace(/^[^?]*/, ""));
  for (const control of form.elements) {
    control.value = state.get(control.name) ?? "";
    if (control.selectedIndex < 0) control.value = "";
  }
  const id = state.get("open");
  opened = questions.filter(matcher(Object.fromEntries(chosen()))).find(question => texts[question.id] === id);
  filter();
  if (state.size) (list.querySelector(":scope > [open]") ?? form).scrollIntoView();
}

const names = runs.map(run => run.name);
form.append(...[
  make("input", { type: "search", name: "search", placeholder: "Search", ariaLabel: "search" }),
  ...fields.map(fieldMenu),
  menu("status", "Any status", [["lost", "Lost points"], ...Object.entries(OUTCOMES)]),
  several && menu("run", "Any run", names.map(name => [name, name])),
  several && menu("versus", "Against…", names.map(name => [name, `Against ${name}`])),
  several && menu("change", "Differs either way", [["worse", "Is worse"], ["better", "Is better"]]),
].filter(Boolean));

let lastEdited; // The letters of one search are one step back.
form.oninput = ({ target }) => {
  opened = undefined;
  filter();
  remember(target.name === "search" && lastEdited === location.hash);
  lastEdited = target.name === "search" && location.hash;
};
form.onsubmit = event => event.preventDefault();
more.onclick = () => showUpTo(list.children.length + PAGE);
addEventListener("popstate", restore);
for (const link of document.querySelectorAll("nav a")) {
  link.onclick = event => { // Moving about the page leaves the address as it is.
    event.preventDefault();
    document.querySelector(link.hash).scrollIntoView();
  };
}

let onScreen = PAGE;
addEventListener("beforeprint", () => {
  onScreen = list.children.length;
  showUpTo(matching.length);
});
addEventListener("afterprint", () => {
  while (list.children.length > onScreen) list.lastChild.remove();
  showUpTo(onScreen);
});

document.getElementById("reel").append(...reel());
restore();
