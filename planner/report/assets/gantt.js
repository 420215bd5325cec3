// The Gantt chart of a temporal plan. Its cursor and the position among the events move together.

const chart = data.gantt;
const ROW_HEIGHT = 19;
const critical = new Set(chart.critical);
const lastWindow = Math.max(0, ...chart.windows.flatMap(([, spans]) => spans.flat()));
// Windows that close long after the plan would squeeze it, so only the near ones set the width.
const horizon = 1.02 * (Math.max(chart.makespan, Math.min(lastWindow, 1.25 * chart.makespan)) || lastWindow || 1);
const share = (time) => `${(100 * time) / horizon}%`;
const hues = new Map();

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

function bar([number, text, start, end, times], row) {
  const action = text.slice(1).split(/[ )]/)[0];
  if (!hues.has(action)) hues.set(action, (200 + hues.size * 137.5) % 360);
  const node = stretch(text.slice(1, -1), "bar", start, end, `Step ${number}: ${text}, ${times}`);
  Object.assign(node.style, { top: `${row * ROW_HEIGHT}px`, background: `hsl(${hues.get(action)} 65% 82%)` });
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

function drawChart() {
  const lanes = new Map();
  chart.lanes[byId("lane-choice").value].forEach((name, n) => {
    if (!lanes.has(name)) lanes.set(name, []);
    lanes.get(name).push(chart.bars[n]);
  });
  const names = [...lanes.keys()].sort(new Intl.Collator("en", { numeric: true }).compare);
  const windows = chart.windows.map(([atom, spans]) => lane(atom, 1, spans.map(([from, to]) =>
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
  const events = chart.times.findLastIndex((each) => each <= time) + 1;
  goTo(events);
  if (events <= data.frames.length) placeCursor(time);
}

function followEvent() {
  placeCursor(position ? chart.times[position - 1] ?? chart.makespan : 0);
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
byId("gantt-key").textContent = [
  critical.size && "A black border marks the critical path.",
  chart.clash.length && "Red marks the clash.",
  chart.windows.length && "Green is where timed literals keep an atom true.",
  chart.leftOut && `The last ${chart.leftOut} steps are not drawn.`,
].filter(Boolean).join(" ");
byId("gantt-section").hidden = false;
addEventListener("moved", followEvent);
drawChart();
followEvent();
const clashing = document.querySelector(".clash");
if (clashing) byId("gantt").scrollTop = clashing.closest(".lane").offsetTop + clashing.offsetTop - 4 * ROW_HEIGHT;
