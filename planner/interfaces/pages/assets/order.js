// The dependencies of a plan as a graph. Each step is in the row below the last step that it waits for.

const BOX_HEIGHT = 20;
const ROW_GAP = 22;
const LETTER_WIDTH = 6.7;

// Returns the place of each box. A step stands below those before it, as far as there is room.
function placedBoxes() {
  const boxes = data.order.steps.map((text, n) => ({ text: `${n + 1} ${text}`, row: 0, parents: [] }));
  for (const [before, after] of data.order.edges) if (before < after) boxes[after - 1].parents.push(boxes[before - 1]);
  const rows = [];
  for (const box of boxes) {
    box.row = Math.max(0, ...box.parents.map((parent) => parent.row + 1));
    box.width = 10 + LETTER_WIDTH * box.text.length;
    (rows[box.row] ??= []).push(box);
  }
  for (const row of rows) {
    for (const box of row) box.x = box.parents.reduce((sum, parent) => sum + parent.x / box.parents.length, 0);
    let free = 10;
    for (const box of row.toSorted((a, b) => a.x - b.x)) {
      box.x = Math.max(free, box.x);
      box.y = 10 + box.row * (BOX_HEIGHT + ROW_GAP);
      free = box.x + box.width + 14;
    }
  }
  return boxes;
}

function arrow(boxes, [before, after, beforeEnd, afterEnd, fact, purpose]) {
  const [from, to] = [boxes[before - 1], boxes[after - 1]];
  const [x1, y1, x2, y2] = [from.x + from.width / 2, from.y + BOX_HEIGHT, to.x + to.width / 2, to.y];
  const bend = to.row === from.row + 1 ? 0 : Math.max(from.width, to.width) * 0.8;
  const curve = `M${x1} ${y1}C${x1 + bend} ${y1 + ROW_GAP / 2} ${x2 + bend} ${y2 - ROW_GAP / 2} ${x2} ${y2}`;
  const ends = events ? `: step ${after} ${afterEnd}s after step ${before} ${beforeEnd}s` : "";
  return shape("path", { d: curve, class: purpose, "marker-end": "url(#tip)" }, shape("title", {}, fact + ends));
}

function drawOrder() {
  const boxes = placedBoxes();
  const arrows = data.order.edges.map((edge) => arrow(boxes, edge));
  const nodes = boxes.map(({ text, x, y, width }, n) => {
    const node = shape("g", {}, shape("rect", { x, y, width, height: BOX_HEIGHT, rx: 4 }), shape("text", { x: x + 5, y: y + BOX_HEIGHT / 2 }, text));
    node.onclick = () => goTo(everyStep.find((step) => numberOf(step) === n + 1));
    return node;
  });
  const tip = shape("marker", { id: "tip", viewBox: "0 0 8 8", refX: 8, refY: 4, markerWidth: 7, markerHeight: 7, markerUnits: "userSpaceOnUse", orient: "auto" },
    shape("path", { d: "M0 0L8 4L0 8z" }));
  const width = Math.max(...boxes.map((box) => box.x + 1.2 * box.width)) + 10;
  const height = Math.max(...boxes.map((box) => box.y)) + BOX_HEIGHT + ROW_GAP;
  byId("order").append(shape("svg", { width, height, role: "img", "aria-label": "The dependencies of the steps" }, tip, ...arrows, ...nodes));
  const mark = () => {
    const number = numberOf(position);
    nodes.forEach((node, n) => node.classList.toggle("current", n + 1 === number));
    arrows.forEach((node, n) => node.classList.toggle("near", data.order.edges[n].slice(0, 2).includes(number)));
  };
  addEventListener("moved", mark);
  mark();
}

byId("order-section").hidden = false;
byId("order-section").addEventListener("toggle", drawOrder, { once: true });
