"use strict";
// Position p shows the state after p steps. One past the last step that applies shows why the
// next does not. Long lists show only a part, so that a step costs the same in any plan.

const data = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);
const HELD = -1;
const MOST_ATOMS = 600;
const STEP_ROWS = data.tree ? 9 : 27;
const TREE_ROWS = 25;
const MOST_PLOTS = 60;
const DEEPEST_INDENT = 12;
const NOUN = data.gantt ? "Event" : "Step";  // in a temporal plan, the steps here are its events

const last = Math.min(data.frames.length + 1, data.steps.length);
const state = new Set(data.start);
const met = [...data.met];
const places = data.blocks && [...data.blocks.places];
let applied = 0;
let position = 0;

function element(tag, text, className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

function shape(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const name in attributes) node.setAttribute(name, attributes[name]);
  node.append(...children);
  return node;
}

// Keeps the elements that are still right, since a step changes only a few of them.
function showAtoms(id, entries) {
  const list = byId(id);
  const more = entries.length - MOST_ATOMS;
  const wanted = new Map([...entries.slice(0, MOST_ATOMS), ...(more > 0 ? [[`and ${more} more`, ""]] : [])]);
  for (const chip of [...list.children]) if (wanted.get(chip.textContent) !== chip.className) chip.remove();
  let next = list.firstChild;
  for (const [text, kind] of wanted) {
    if (next?.textContent === text) next = next.nextSibling;
    else list.insertBefore(element("span", text, kind), next);
  }
}

function rowsAround(centre, size, total) {
  const first = Math.max(0, Math.min(centre - (size >> 1), total - size));
  return Array.from({ length: Math.min(size, total) }, (_, offset) => first + offset);
}

// Does or undoes one step: each change is its own inverse.
function toggle(index, forward) {
  const [, removed, added, flipped] = data.frames[index];
  for (const atom of [...removed, ...added]) state.delete(atom) || state.add(atom);
  for (const goal of flipped) met[goal] = !met[goal];
  for (const [block, from, to] of data.blocks?.moves[index] ?? []) places[block] = forward ? to : from;
}

function goTo(target) {
  position = Math.max(0, Math.min(target, last));
  while (applied < Math.min(position, data.frames.length)) toggle(applied++, true);
  while (applied > position) toggle(--applied, false);
  byId("slider").value = position;
  byId("position").textContent = `${position} of ${data.steps.length}`;
  showStep();
  showPlan();
  if (data.tree) showTree();
  if (data.blocks) showBlocks();
  showFluents();
  dispatchEvent(new Event("moved"));
}

function needRow([text, holds, suppliers]) {
  const row = element("div", `${holds ? "\u2713" : "\u2717"} ${text}`, holds ? "" : "bad");
  for (const step of suppliers) {
    const link = element("button", step ? `${NOUN.toLowerCase()} ${step}` : "start", "link");
    link.onclick = () => goTo(step);
    row.append(link);
  }
  return row;
}

function showStep() {
  const fails = position > applied;
  const [needs, removed, added] = fails ? [data.blocked, [], []] : data.frames[position - 1] ?? [[], [], []];
  const heading = `${NOUN} ${position}${fails ? " fails" : ""}: ${data.steps[position - 1]}`;
  Object.assign(byId("action"), { textContent: position ? heading : "The start", className: fails ? "bad" : "" });
  byId("needs").replaceChildren(...needs.slice(0, MOST_ATOMS).map(needRow));
  showAtoms("removed", removed.map((atom) => [data.atoms[atom], "bad"]));
  showAtoms("added", added.map((atom) => [data.atoms[atom], "good"]));
  const isNew = new Set(added);
  const atoms = [...state].sort((one, other) => one - other);
  showAtoms("state", atoms.map((atom) => [data.atoms[atom], isNew.has(atom) ? "good" : ""]));
  const goals = data.goals.map((goal, n) => (met[n] ? [`\u2713 ${goal}`, "good"] : [goal, ""]));
  showAtoms("goals", goals.length > MOST_ATOMS ? goals.sort((a, b) => a[1].length - b[1].length) : goals);
  byId("goal-count").textContent = goals.length ? `Goals met: ${met.filter(Boolean).length} of ${goals.length}` : "";
}

function showPlan() {
  const width = String(data.steps.length).length;
  const rows = rowsAround(position, STEP_ROWS, data.steps.length + 1).map((step) => {
    const text = `${String(step).padStart(width)}  ${step ? data.steps[step - 1] : "start"}`;
    const row = element("div", text, step > last ? "faint" : step > data.frames.length ? "bad" : "");
    row.classList.toggle("current", step === position);
    row.onclick = () => goTo(step);
    return row;
  });
  byId("steps").replaceChildren(...rows);
}

// The rows near the current action. Those of the tasks that it belongs to are bold.
function showTree() {
  const current = position ? data.tree.findIndex((row) => row[3] === position) : -1;
  const open = new Set();
  for (let row = current, depth = Infinity; row >= 0 && depth > 0; row--) {
    if (data.tree[row][0] < depth) open.add(row);
    depth = Math.min(depth, data.tree[row][0]);
  }
  const shown = rowsAround(current, TREE_ROWS, data.tree.length);
  const above = [...open].filter((row) => row < shown[0]).slice(0, 5).reverse();
  const depths = [...new Set([...above, ...shown].map((row) => data.tree[row][0]))].sort((a, b) => a - b);
  const rows = [...above, ...shown].map((number) => {
    const [depth, task, method] = data.tree[number];
    const indent = "\u2502 ".repeat(Math.min(depths.indexOf(depth), DEEPEST_INDENT));
    const row = element("div", "", number === current ? "current" : open.has(number) ? "open" : "");
    row.append(element("span", indent, "faint"), task, element("span", method && ` ${method}`, "faint"));
    row.onclick = () => goTo(data.tree.slice(number).find((each) => each[3])?.[3] ?? last);
    return row;
  });
  byId("tree").replaceChildren(...rows);
}

// Each tower is [column, whether it is held, its blocks from the bottom].
function towersOf(places) {
  const above = new Map(places.map((place, block) => [place, block]));
  let inHand = 0;
  return places.flatMap((place, base) => {
    if (place >= 0) return [];
    const tower = [base];
    while (above.has(tower.at(-1))) tower.push(above.get(tower.at(-1)));
    return [place === HELD ? [inHand++, true, tower] : [-2 - place, false, tower]];
  });
}

function blockShape(block) {
  const name = data.blocks.names[block];
  const label = name.length > 9 ? `${name.slice(0, 4)}\u2026${name.slice(-4)}` : name;
  const fill = `hsl(${(block * 137.5) % 360} 65% 80%)`;
  return shape("g", {},
    shape("title", {}, name),
    shape("rect", { width: 40, height: 40, rx: 4, fill }),
    shape("text", { x: 20, y: 20, "font-size": Math.min(18, 68 / label.length) }, label));
}

function update(node, name, value) {
  if (node.getAttribute(name) !== String(value)) node.setAttribute(name, value);
}

// Each block's shape is made once for each picture, and then only moved.
const shapes = { now: [], wanted: [] };

function draw(id, towers, columns, levels, moved) {
  const picture = byId(id);
  for (const [column, isHeld, tower] of towers) {
    tower.forEach((block, height) => {
      const node = (shapes[id][block] ??= picture.appendChild(blockShape(block)));
      update(node, "transform", `translate(${column * 50 + 5} ${-40 * (height + (isHeld ? levels + 1.3 : 1))})`);
      update(node, "class", moved.has(block) ? "moved" : "");
    });
  }
  const top = (levels + 1.4) * 40;
  update(picture, "viewBox", `0 ${-top} ${columns * 50} ${top + 4}`);
  update(picture.querySelector("line"), "x2", columns * 50);
}

// The picture only ever grows, so that the blocks do not change size at every step.
const frame = { columns: 3, levels: 2 };

function showBlocks() {
  const goal = data.blocks.goal.map(([isHeld, tower], column) => [column, isHeld, tower]);
  const towers = towersOf(places);
  for (const [column, , tower] of [...towers, ...goal]) {
    frame.columns = Math.max(frame.columns, column + 1);
    frame.levels = Math.max(frame.levels, tower.length);
  }
  const moved = new Set((data.blocks.moves[position - 1] ?? []).map(([block]) => block));
  draw("now", towers, frame.columns, frame.levels, moved);
  draw("wanted", goal, Math.max(goal.length, 3), frame.levels, new Set());
}

// A history lists [step, number, text] for each change. A value holds until the next one.
function valueNow(history) {
  let [low, high] = [0, history.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (history[middle][0] <= applied) low = middle + 1;
    else high = middle;
  }
  return history[low - 1];
}

const across = (step) => (200 * step) / Math.max(1, data.frames.length);

function plot([name, history]) {
  const least = history.reduce((one, other) => (other[1] < one[1] ? other : one));
  const most = history.reduce((one, other) => (other[1] > one[1] ? other : one));
  const up = (value) => (most[1] > least[1] ? 46 - (42 * (value - least[1])) / (most[1] - least[1]) : 25);
  const turns = history.map(([step, value], n) => (n ? `H${across(step)}V${up(value)}` : `M${across(step)} ${up(value)}`));
  const cursor = shape("line", { y1: 0, y2: 50, class: "cursor" });
  const picture = shape("svg", { viewBox: "-2 0 204 50", preserveAspectRatio: "none", role: "img", "aria-label": `${name} over the steps` },
    shape("path", { d: `${turns.join("")}H200` }), cursor);
  picture.onclick = (event) => {
    const { left, width } = picture.getBoundingClientRect();
    goTo(Math.round(((event.clientX - left) / width) * data.frames.length));
  };
  const caption = element("figcaption", "");
  const figure = element("figure", "");
  figure.append(caption, picture, element("small", `from ${least[2]} to ${most[2]}`, "faint"));
  byId("fluents").append(figure);
  return { caption, cursor };
}

const plots = data.fluents.filter(([, history]) => history.at(-1)[0] > 0).slice(0, MOST_PLOTS).map(plot);

function showFluents() {
  const labels = data.fluents.slice(0, plots.length + MOST_ATOMS + 1).map(([name, history]) => {
    const now = valueNow(history);
    return [`${name} ${now ? `= ${now[2]}` : "has no value"}`, now?.[0] && now[0] === position ? "good" : ""];
  });
  plots.forEach(({ caption, cursor }, n) => {
    Object.assign(caption, { textContent: labels[n][0], className: labels[n][1] });
    update(cursor, "transform", `translate(${across(applied)})`);
  });
  showAtoms("other-fluents", labels.slice(plots.length));
}

const KEYS = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1, PageDown: 10, PageUp: -10, Home: -Infinity, End: Infinity };
addEventListener("keydown", (event) => {
  const isInTools = event.target.closest?.("#gantt-tools");
  if (event.key in KEYS && !(isInTools || event.altKey || event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    goTo(position + KEYS[event.key]);
  }
});
byId("back").onclick = () => goTo(position - 1);
byId("next").onclick = () => goTo(position + 1);
Object.assign(byId("slider"), { max: last, oninput: (event) => goTo(Number(event.target.value)) });

document.title = byId("title").textContent = data.title;
byId("file").textContent = data.file;
byId("verdict").textContent = data.valid ? `Valid, cost ${data.cost}` : "Invalid";
byId("verdict").className = data.valid ? "good" : "bad";
Object.assign(byId("message"), { textContent: data.message, hidden: data.valid });
byId("pictures").hidden = !data.blocks;
byId("fluent-section").hidden = !data.fluents.length;
byId("tree-section").hidden = !data.tree;
byId("static-section").hidden = !data.static.length;
showAtoms("static", data.static.map((atom) => [atom, ""]));
goTo(data.valid ? 0 : last);
