// Walks a policy. All that comes from the input is put on the page as text.
const byId = id => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const MOST_OUTCOMES = 200;
const END = data.policy.length;
const trail = [{ node: 0, state: new Set(data.start) }];

function element(tag, text) {
  const made = document.createElement(tag);
  made.textContent = text;
  return made;
}

function holds([needed, barred, disjunctions], state) {
  return needed.every(atom => state.has(atom)) && !barred.some(atom => state.has(atom))
    && disjunctions.every(some => some.some(test => holds(test, state)));
}

// Each outcome is a pair of the atoms deleted and the atoms added.
function outcomes([deletes, adds, conditional, choices], state) {
  const active = conditional.filter(([test]) => holds(test, state)).map(([, change]) => [change]);
  return [...active, ...choices].reduce((found, branches) => {
    const more = branches.flatMap(change => outcomes(change, state));
    const both = found.flatMap(([d, a]) => more.map(([e, b]) => [[...d, ...e], [...a, ...b]]));
    return both.slice(0, MOST_OUTCOMES);
  }, [[deletes, adds]]);
}

function seenChoices(node, state) {
  const [, change, jumps] = data.nodes[node], choices = new Map();
  for (const [deletes, adds] of outcomes(change, state)) {
    const after = new Set([...[...state].filter(atom => !deletes.includes(atom)), ...adds]);
    const gained = [...after].filter(atom => !state.has(atom)).map(atom => data.atoms[atom]);
    const lost = [...state].filter(atom => !after.has(atom)).map(atom => `(not ${data.atoms[atom]})`);
    const label = [...gained.sort(), ...lost.sort()].join(" ") || "Nothing changes";
    choices.set(label, { node: jumps.find(([test]) => holds(test, after))[1], state: after, label });
  }
  return [...choices.values()];
}

function sensedChoices(node, state) {
  const edges = data.policy[node][1];
  return edges.map(([when, target]) => {
    const label = when.join(" ") || (edges.length > 1 ? "Otherwise" : "Go on");
    return { node: target ?? END, state, label };
  });
}

function show() {
  const { node, state } = trail.at(-1);
  const isBlocked = Boolean(data.nodes) && !holds(data.nodes[node][0], state);
  const ending = isBlocked ? "The policy stops, but the goal does not hold." : "The goal is reached.";
  const step = node < END ? (data.policy[node][0] || "A test") + (isBlocked ? " cannot be applied." : "")
    : data.nodes || data.valid ? ending : "The policy stops.";
  byId("step").textContent = step;
  byId("step").className = isBlocked ? "bad" : node === END && data.valid ? "good" : "";
  const choices = node === END || isBlocked ? [] : (data.nodes ? seenChoices : sensedChoices)(node, state);
  byId("question").textContent = choices.length < 2 ? "" : data.nodes ? "Pick the outcome" : "Pick what is sensed";
  byId("choices").replaceChildren(...choices.map(choice => {
    const button = element("button", choice.label);
    button.onclick = () => { trail.push(choice); show(); byId("choices").firstChild?.focus(); };
    return button;
  }));
  byId("state").replaceChildren(...[...state].map(atom => data.atoms[atom]).sort().map(a => element("span", a)));
  byId("history").replaceChildren(
    ...trail.slice(1).map((each, k) => element("li", `${data.policy[trail[k].node][0]} → ${each.label}`)));
  byId("history").scrollTop = byId("history").scrollHeight;
  byId("position").textContent = `${trail.length - 1} taken`;
  byId("back").disabled = byId("again").disabled = trail.length === 1;
  data.lines.forEach(([owner], k) => rows[k].classList.toggle("current", owner === node));
  const current = byId("program").querySelector(".current");
  if (current) byId("program").scrollTop = current.offsetTop - byId("program").clientHeight / 3;
}

const rows = data.lines.map(([, text]) => byId("program").appendChild(element("div", text)));
const expected = data.expectedCost === null ? "" : `, expected cost ${data.expectedCost}`;
document.title = byId("title").textContent = data.title;
byId("file").textContent = data.file;
byId("verdict").textContent = data.valid ? `Valid and ${data.guarantee}${expected}` : "Invalid";
byId("verdict").className = data.valid ? "good" : "bad";
byId("message").textContent = data.message;
byId("message").hidden = data.valid;
byId("world").hidden = !data.nodes;
byId("back").onclick = () => { trail.pop(); show(); };
byId("again").onclick = () => { trail.length = 1; show(); };
show();
