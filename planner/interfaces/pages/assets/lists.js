"use strict";
// What the page is built from. Long lists draw only a part, so that a step costs the same in any plan.

const byId = (id) => document.getElementById(id);
const ROW_PIXELS = 21;
const SPARE_ROWS = 8;

function element(tag, text, className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

function shape(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const name in attributes) node.setAttribute(name, attributes[name]);
  node.append(...children);
  return node;
}

// A list that scrolls. It makes only the rows in view, and scrolls only to bring one into view.
class Rows {
  constructor(id, makeRow) {
    Object.assign(this, { box: byId(id), makeRow, count: 0, spacer: element("hr", "") });
    this.box.onscroll = () => this.draw();
  }

  show(count, wanted) {
    this.count = count;
    this.spacer.style.height = `${count * ROW_PIXELS}px`;
    this.box.prepend(this.spacer);
    const [top, seen] = [wanted * ROW_PIXELS, this.box.clientHeight];
    const [above, below] = [this.box.scrollTop - top, top + ROW_PIXELS - this.box.scrollTop - seen];
    if (wanted >= 0 && Math.max(above, below) >= ROW_PIXELS) this.box.scrollTop = top - seen / 2;
    this.draw();
  }

  draw() {
    const first = Math.max(0, Math.floor(this.box.scrollTop / ROW_PIXELS) - SPARE_ROWS);
    const size = Math.ceil(this.box.clientHeight / ROW_PIXELS) + 2 * SPARE_ROWS;
    const rows = Array.from({ length: Math.max(0, Math.min(size, this.count - first)) }, (_, offset) => {
      const row = this.makeRow(first + offset);
      row.style.top = `${(first + offset) * ROW_PIXELS}px`;
      return row;
    });
    for (const old of [...this.box.children]) if (old !== this.spacer) old.remove();
    this.box.append(...rows);
  }
}
