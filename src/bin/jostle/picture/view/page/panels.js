// The text around the scene: the header, the legend, the ruler and the state of a body.

const LONGEST_RULER = 100;

function showHeader({ name, bodies, model, threads, note }) {
  byId("name").textContent = name;
  const details = [counted(bodies, "body", "bodies"), `${model} model`, counted(threads, "thread", "threads")];
  byId("details").textContent = details.join(" · ");
  Object.assign(byId("note"), { textContent: note, hidden: !note });
}

function showLegend(shading, { palette, unit, top }) {
  let keys = [];
  if (unit) keys = ["0", swatch(...palette), `${significant(top, 3)} ${unit}`];
  if (shading === "sleep") keys = palette.flatMap((colour, state) => [swatch(colour), STATES[state]]);
  byId("keys").replaceChildren(...keys);
}

function showRuler(scale) {
  const longest = LONGEST_RULER / scale;
  const decade = 10 ** Math.floor(Math.log10(longest));
  const metres = decade * ([5, 2].find((step) => step * decade <= longest) ?? 1);
  byId("ruler").textContent = `${significant(metres, 1)} m`;
  byId("ruler").style.width = `${metres * scale}px`;
}

function showBody(replay, body) {
  byId("hint").hidden = body !== null;
  byId("body-title").textContent = body === null ? "Body" : `Body ${replay.ids[body]}`;
  const rows = body === null ? [] : Object.entries(stateOf(replay, body));
  byId("body").replaceChildren(...rows.flatMap(([name, value]) => [element("dt", name), element("dd", value)]));
}

/** Shows no more digits than were recorded. */
function stateOf(replay, body) {
  const { kind, mass, originX, originY, reach } = replay.shapes[body];
  const isCoarse = replay.summary.columns.some(([, bytes]) => bytes < 4);
  const decimals = clamp(Math.ceil(-Math.log10(reach)), 0, 5) + (isCoarse ? 1 : 3);
  const position = replay.place(body, originX, originY).map((metres) => Number(metres.toFixed(decimals)));
  const figure = (value) => significant(value, isCoarse ? 2 : 5);
  const state = {
    kind: kind === "static" ? kind : `${kind}, ${STATES[replay.state[body]]}`,
    position: `${position.join(", ")} m`,
    angle: `${significant(replay.angle[body], 4)} rad`,
  };
  if (kind === "static") return state;
  state.velocity = `${figure(replay.vx[body])}, ${figure(replay.vy[body])} m/s`;
  state.spin = `${figure(replay.spin[body])} rad/s`;
  if (kind === "kinematic") return state;
  return { ...state, mass: `${significant(mass, 5)} kg`, pressure: `${figure(replay.pressure[body])} N/m` };
}
