// The Gantt chart of a temporal plan. Its cursor and the position among the events move together.

const chart = data.gantt;
const ROW_HEIGHT = 19;
const critical = new Set(chart.critical);
const lastWindow = Math.max(0, ...chart.windows.flatMap(([, spans]) => spans.flat()));
// Windows that close long after the plan would squeeze it, so only the near ones set the width.
const horizon = 1.02 * (Math.max(chart.makespan, Math.min(lastWindow, 1.25 * chart.makespan)) || lastWindow || 1);
const share = (time) => `${(100 * time) / horizon}%`;
const actionOf = (text) => text.slice(1).split(/[ )]/)[0];
const actions = new Set(chart.bars.map(([, text]) => actionOf(text)));
const hues = new Map([...actions].map((action, n) => [action, (200 + n * 137.5) % 360]));
const times = chart.events.map(([time]) => time);

function lane(name, rows, parts, className = "") {
  const track = element("div", "", "track");
  track.style.height = `${Math.max(1, rows) * ROW_HEIGHT}px`;
  track.append(...parts);
  const row = element("div", "", `lane ${className}`);
  row.append(Object.assign(element("b", name), { title: name }), track);
  return row;
}

function stretch(text, className, from, to, title) {
  const node = Object.assign(element("div", text, className), { title });
  Object.assign(node.style, { left: share(from), width: share(to - from) });
  return node;
}

function bar([number, text, start, end, span], row) {
  const node = stretch(text.slice(1, -1), "bar", start, end, `Step ${number}: ${text}, ${span}`);
  Object.assign(node.style, { top: `${row * ROW_HEIGHT}px`, background: `hsl(${hues.get(actionOf(text))} var(--tint))` });
  node.classList.toggle("critical", critical.has(number));
  node.classList.toggle("clash", chart.clash.includes(number));
  return node;
}

// Each bar takes the first row of its lane that is free at its start.
function laneOfBars(name, bars) {
  const freeFrom = [];
  const nodes = bars.map((each) => {
    const free = freeFrom.findIndex((time) => time <= each[2]);
    const row = free < 0 ? freeFrom.length : free;
    freeFrom[row] = Math.max(each[3], each[2] + horizon / 1e6);
    return bar(each, row);
  });
  return lane(name, freeFrom.length, nodes);
}

function axis() {
  const rough = horizon / (8 * 2 ** byId("zoom").value);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const ticks = Array.from({ length: Math.ceil(horizon / step) }, (_, n) => {
    const tick = element("span", Number((n * step).toPrecision(12)));
    tick.style.left = share(n * step);
    return tick;
  });
  return lane("time", 1, ticks, "axis");
}

// With an object to follow, the chart keeps to its steps, and to the windows that it or they use.
function drawChart() {
  const lanes = new Map();
  const numbers = new Set(listed.map(numberOf));
  const needs = followed && [...listed.flatMap((step) => data.frames[step - 1]?.[0] ?? []), ...data.blocked].join();
  const used = chart.windows.filter(([atom]) => concerns(atom) || needs.includes(atom));
  chart.lanes[byId("lane-choice").value].forEach((name, n) => {
    if (!numbers.has(chart.bars[n][0])) return;
    if (!lanes.has(name)) lanes.set(name, []);
    lanes.get(name).push(chart.bars[n]);
  });
  const names = [...lanes.keys()].sort(new Intl.Collator("en", { numeric: true }).compare);
  const windows = used.map(([atom, spans]) => lane(atom, 1, spans.map(([from, to]) =>
    stretch("", "window", from, to ?? horizon, `${atom} from ${from}${to === null ? " on" : ` to ${to}`}`))));
  byId("chart").style.width = `${100 * 2 ** byId("zoom").value}%`;
  byId("lanes").replaceChildren(axis(), ...names.map((name) => laneOfBars(name, lanes.get(name))), ...windows);
}

function placeCursor(time) {
  byId("cursor").style.left = share(Math.min(time, horizon * 0.998));
  if (document.activeElement !== byId("time")) byId("time").value = Number(time.toPrecision(12));
}

// Shows the state after all the events up to a time. An invalid plan has no state past its fault.
function goToTime(time) {
  const events = times.findLastIndex((each) => each <= time) + 1;
  goTo(events);
  if (events <= data.frames.length) placeCursor(time);
}

function followEvent() {
  placeCursor(position ? times[position - 1] ?? chart.makespan : 0);
  const [view, cursor] = [byId("gantt"), byId("cursor")].map((node) => node.getBoundingClientRect());
  const left = view.left + byId("overlay").offsetLeft;
  if (cursor.left < left || cursor.left > view.right) byId("gantt").scrollLeft += cursor.left - (left + view.right) / 2;
}

byId("lanes").onpointerdown = byId("lanes").onpointermove = (event) => {
  if (event.buttons !== 1 || !event.target.closest(".track")) return;
  const { left, width } = byId("overlay").getBoundingClientRect();
  byId("time").blur();
  goToTime(Math.max(0, Number((((event.clientX - left) / width) * horizon).toPrecision(4))));
};
byId("time").oninput = (event) => goToTime(Math.max(0, Number(event.target.value)));
byId("lane-choice").append(...Object.keys(chart.lanes).map((name) => element("option", name)));
byId("lane-choice").onchange = byId("zoom").oninput = () => {
  drawChart();
  followEvent();
};
byId("gantt-key").append(...[
  critical.size && element("span", "critical path", "key-critical"),
  chart.clash.length && element("span", "at fault", "key-clash"),
  chart.windows.length && element("span", "true by timed literals", "key-window"),
  chart.leftOut && element("span", `The last ${chart.leftOut} steps are not drawn.`),
].filter(Boolean));
byId("gantt-section").hidden = false;
addEventListener("moved", followEvent);
addEventListener("followed", drawChart);
drawChart();
followEvent();
const clashing = document.querySelector(".clash");
if (clashing) byId("gantt").scrollTop = clashing.closest(".lane").offsetTop + clashing.offsetTop - 4 * ROW_HEIGHT;
