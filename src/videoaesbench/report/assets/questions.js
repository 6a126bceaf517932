// The browser of questions. Text reaches the page only as text nodes, never as markup.
"use strict";

const { words, pictures } = JSON.parse(document.getElementById("data").textContent);
const { fields, questions, texts } = words;
const { runs, sheets } = pictures;
const several = runs.length > 1;
const PAGE = 20;
const OUTCOMES = {
  right: "Right", partly: "Partly right", wrong: "Wrong",
  no_answer: "No answer", failed: "Failed", unjudged: "Unjudged",
};
for (const run of runs) run.views = new Map(run.views);

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.flat(2).filter(Boolean));
  return element;
}

// Frames

function frame(sheet, place, ...extras) {
  const rows = Math.ceil(sheet.times.length / sheet.columns);
  const image = make("img", { src: sheet.url, alt: "" });
  Object.assign(image.style, {
    width: `${100 * sheet.columns}%`,
    height: `${100 * rows}%`,
    left: `${-100 * (place % sheet.columns)}%`,
    top: `${-100 * Math.floor(place / sheet.columns)}%`,
  });
  const tile = make("span", { className: "frame" }, image, extras);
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
  return viewsOf(question, index).map(view => {
    if (!view) return make("p", { className: "note" }, "This report has no frames of this video.");
    const sheet = sheets[view[0]];
    const time = place => run.control !== "shuffled" && make("time", {}, `${sheet.times[place].toFixed(2)} s`);
    const grid = make("div", { className: "frames" }, view[1].map(place => frame(sheet, place, time(place))));
    grid.style.maxWidth = `${8 * (sheet.width + 12)}px`; // Small thumbnails stay sharp.
    return grid;
  });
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

function clip(link) {
  const gone = make("p", { className: "note gone" }, "The clip is out of reach, or this browser can't play it.");
  if (link === null) return gone;
  const autoplay = !matchMedia("(prefers-reduced-motion)").matches;
  const video = make("video", { src: texts[link], controls: true, loop: true, muted: true, playsInline: true, autoplay });
  video.onerror = () => video.replaceWith(gone);
  return make("div", {}, video);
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
    make("div", { className: "pair" }, question.clips.map(clip), key(question)),
    frameGroups(question),
    question.grades.map((grade, index) => grade && answer(grade, index)));
}

function card(question) {
  const facts = [question.id, ...question.tags].filter(tag => tag !== null).map(tag => texts[tag]);
  const reply = texts[question.grades[0]?.reply];
  if (!several && reply) facts.push(`“${reply.slice(0, 120)}”`);
  const element = make("details", { className: "question" },
    make("summary", {},
      poster(question),
      make("span", { className: "ask" }, texts[question.text], make("small", {}, facts.join(" · "))),
      make("span", { className: "outcomes" }, outcomes(question))));
  element.ontoggle = () => element.open ? element.append(detail(question)) : element.querySelector(".detail")?.remove();
  return element;
}

// Filters

function menu(name, everything, choices) {
  return make("select", { name, ariaLabel: name },
    make("option", { value: "" }, everything),
    choices.map(([value, text]) => make("option", { value }, text)));
}

function fieldMenu(field, place) {
  const tags = [...new Set(questions.map(question => question.tags[place]))].filter(tag => tag !== null);
  const choices = tags.map(tag => [tag, texts[tag]]).sort((a, b) => a[1].localeCompare(b[1]));
  return tags.length > 0 && menu(field, `Any ${field}`, choices);
}

function disagree(question) {
  const scored = question.grades.filter(grade => grade?.score !== undefined);
  return new Set(scored.map(grade => `${grade.score} ${grade.read}`)).size > 1;
}

function matcher(chosen) {
  const needle = chosen.search.trim().toLowerCase();
  const holds = text => texts[text]?.toLowerCase().includes(needle);
  return question => {
    const grades = (chosen.run ? [question.grades[chosen.run]] : question.grades).filter(Boolean);
    return fields.every((field, place) => !chosen[field] || String(question.tags[place]) === chosen[field])
      && grades.some(grade => !chosen.status || grade.outcome === chosen.status)
      && (!chosen.disagree || disagree(question))
      && (!needle || [question.id, question.text, ...question.videos, ...question.options,
        ...grades.map(grade => grade.reply)].some(holds));
  };
}

const [form, count, list, more] = ["filters", "count", "list", "more"].map(id => document.getElementById(id));
let matching = [];

function showMore() {
  list.append(...matching.slice(list.children.length, list.children.length + PAGE).map(card));
  more.hidden = list.children.length === matching.length;
}

function filter() {
  matching = questions.filter(matcher(Object.fromEntries(new FormData(form))));
  count.textContent = `${matching.length.toLocaleString("en")} of ${questions.length.toLocaleString("en")} questions`;
  list.replaceChildren();
  showMore();
}

form.append(...[
  make("input", { type: "search", name: "search", placeholder: "Search", ariaLabel: "search" }),
  ...fields.map(fieldMenu),
  menu("status", "Any status", Object.entries(OUTCOMES)),
  several && menu("run", "Any run", runs.map((run, index) => [index, run.name])),
  several && make("label", {}, make("input", { type: "checkbox", name: "disagree" }), "Runs disagree"),
].filter(Boolean));
form.oninput = filter;
form.onsubmit = event => event.preventDefault();
more.onclick = showMore;
filter();
document.getElementById("reel").append(...reel());
