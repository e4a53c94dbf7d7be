"use strict";
// Text enters the page only as text nodes, through `append` and `Option`.

const byId = (id) => document.getElementById(id);
const readData = (id) => JSON.parse(byId(id).textContent);
const spaced = (name) => name.replaceAll("_", " ");

function element(tag, attributes = {}, ...children) {
  const isShape = ["svg", "path", "circle", "text"].includes(tag);
  const made = isShape
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

/** The choices in the URL, as in `#explorer?layer=3`. Each is applied once and then removed. */
let linked = new URLSearchParams();

/** Fill a select, keep its choice if that is still an option, and return the chosen index. */
function offer(id, labels, fallback = 0) {
  const select = byId(id);
  const kept = labels.map(String).indexOf(linked.get(id) ?? select.value);
  linked.delete(id);
  select.replaceChildren(...labels.map((label) => new Option(label, label)));
  return (select.selectedIndex = kept < 0 ? fallback : kept);
}

/** Return a background that is blue above zero and grey below, and light enough for black text. */
function shade(cosine) {
  const hue = cosine < 0 ? "110, 110, 110" : "0, 114, 178";
  return `background: rgba(${hue}, ${0.55 * Math.abs(cosine)})`;
}

const twoDigits = (cosine) => cosine.toFixed(2).replace("-0.00", "0.00");

const UNIT_NAMES = { tokens: "token", percent: "percent", mentions: "use" };

function moment(timestamp, unit) {
  if (unit === "percent") return `${timestamp}% of the thinking`;
  return `${UNIT_NAMES[unit] ?? "token"} ${timestamp}`;
}

const views = new Map();

/** Draw a section now and after each change, and record its choices in the URL. */
function start(id, data, draw) {
  const section = byId(id);
  section.querySelector(".empty").hidden = data.length > 0;
  section.querySelector(".content").hidden = !data.length;
  if (!data.length) return;
  views.set(id, () => draw(data));
  section.addEventListener("change", () => {
    draw(data);
    const chosen = [...section.querySelectorAll("select")].map((one) => [one.id, one.value]);
    history.replaceState(null, "", `#${id}?${new URLSearchParams(chosen)}`);
  });
  draw(data);
}

function followAddress() {
  const [id, choices] = location.hash.slice(1).split("?");
  linked = new URLSearchParams(choices);
  views.get(id)?.();
  linked = new URLSearchParams();
  const target = id && byId(id);
  if (!target) return;
  target.open = true;
  target.scrollIntoView();
}

addEventListener("load", followAddress);
addEventListener("hashchange", followAddress);
