// Reads the recorded run. cast.rs and frames.rs describe the format.

const KINDS = ["static", "kinematic", "dynamic"];
const STATES = ["awake", "asleep", "set aside"];
const [STATIC, DYNAMIC, SET_ASIDE] = [0, 2, 2];
const TURN = 2 * Math.PI;
const BODY_BYTES = 28;
const JOINT_NUMBERS = 6;

function fromBase64(text) {
  if (Uint8Array.fromBase64) return Uint8Array.fromBase64(text);
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < binary.length; at++) bytes[at] = binary.charCodeAt(at);
  return bytes;
}

const readBlock = (name) => fromBase64(byId(`data-${name}`).textContent).slice().buffer;

/** The steps at which something was recorded: the first, every `stride`-th after it, and the last. */
class Samples {
  constructor(first, last, stride) {
    Object.assign(this, { first, last, stride, lastIndex: Math.ceil((last - first) / stride) });
  }

  stepOf(index) {
    return Math.min(this.first + index * this.stride, this.last);
  }

  indexBefore(step) {
    return step >= this.last ? this.lastIndex : Math.floor((step - this.first) / this.stride);
  }

  indexNearest(step) {
    const before = this.indexBefore(step);
    return step - this.stepOf(before) <= this.stepOf(before + 1) - step ? before : before + 1;
  }
}

function readShapes(numbers) {
  const shapes = [];
  let at = 0;
  const next = () => numbers[at++];
  while (at < numbers.length) {
    const shape = { kind: KINDS[next()], mass: next(), originX: next(), originY: next(), pieces: [], reach: 0 };
    shape.piecesAt = at;
    for (let left = next(); left > 0; left--) {
      const [radius, isSensor, count] = [next(), next() === 1, next()];
      const corners = Array.from({ length: 2 * count }, next);
      for (let k = 0; k < corners.length; k += 2) {
        shape.reach = Math.max(shape.reach, Math.hypot(corners[k], corners[k + 1]) + radius);
      }
      shape.pieces.push({ radius, isSensor, corners });
    }
    shape.isBall = shape.pieces.length === 1 && shape.pieces[0].corners.length === 2;
    shape.hasSensor = shape.pieces.some((piece) => piece.isSensor);
    shapes.push(shape);
  }
  return shapes;
}

class Replay {
  /** The frames last decoded, by index. */
  #decoded = new Map();
  #text = byId("data-frames").textContent;

  constructor(summary) {
    this.shapeNumbers = new Float32Array(readBlock("shapes"));
    const [shapes, records] = [readShapes(this.shapeNumbers), new DataView(readBlock("bodies"))];
    const count = records.byteLength / BODY_BYTES;
    const column = (Type, read) => Type.from({ length: count }, (_, body) => read(body * BODY_BYTES));
    this.summary = summary;
    this.samples = new Samples(summary.first, summary.last, summary.stride);
    this.periods = summary.wrap.map((wrap) => (wrap ? wrap[1] - wrap[0] : 0));
    this.count = count;
    this.firstMoving = count - summary.moving;
    this.ids = column(Uint32Array, (at) => records.getUint32(at, true));
    this.shapes = column(Array, (at) => shapes[records.getUint32(at + 4, true)]);
    // What is read for every body in every frame is also kept flat. Following objects took most of a frame's time.
    this.kinds = Uint8Array.from(this.shapes, (shape) => KINDS.indexOf(shape.kind));
    this.reaches = Float32Array.from(this.shapes, (shape) => shape.reach);
    this.sensors = Uint8Array.from(this.shapes, (shape) => shape.hasSensor);
    this.piecesAt = Uint32Array.from(this.shapes, (shape) => shape.piecesAt);
    this.startX = column(Float64Array, (at) => records.getFloat64(at + 8, true));
    this.startY = column(Float64Array, (at) => records.getFloat64(at + 16, true));
    this.joints = new Float32Array(readBlock("joints"));

    // Each body as it is at the moment shown. `x` and `y` are its centre of mass.
    this.x = this.startX.slice();
    this.y = this.startY.slice();
    this.angle = column(Float64Array, (at) => records.getFloat32(at + 24, true));
    for (const name of ["vx", "vy", "spin", "pressure", "squashX", "squashY"]) this[name] = new Float32Array(count);
    this.state = new Uint8Array(count);
  }

  /** Moves the bodies to a step. Between two frames, which only playing shows, they are interpolated. */
  seek(step) {
    const { samples, firstMoving } = this;
    const index = samples.indexBefore(step);
    const steps = samples.stepOf(index + 1) - samples.stepOf(index);
    const share = steps > 0 ? (step - samples.stepOf(index)) / steps : 0;
    const from = this.#frame(index);
    const to = share > 0 ? this.#frame(index + 1) : from;
    const seconds = share > 0 ? steps * this.summary.dt : 0;
    const [periodX, periodY] = this.periods;
    for (let at = 0, body = firstMoving; body < this.count; at++, body++) {
      const dx = nearestTo(((from.vx[at] + to.vx[at]) / 2) * seconds, to.travelX[at] - from.travelX[at], periodX);
      const dy = nearestTo(((from.vy[at] + to.vy[at]) / 2) * seconds, to.travelY[at] - from.travelY[at], periodY);
      const turn = nearestTo(((from.spin[at] + to.spin[at]) / 2) * seconds, to.angle[at] - from.angle[at], TURN);
      this.x[body] = intoCell(this.startX[body] + from.travelX[at] + share * dx, this.summary.wrap[0]);
      this.y[body] = intoCell(this.startY[body] + from.travelY[at] + share * dy, this.summary.wrap[1]);
      this.angle[body] = from.angle[at] + share * turn;
    }
    for (const [name] of this.summary.columns.slice(3)) {
      const [now, before, after] = [this[name], from[name], to[name]];
      for (let at = 0; at < before.length; at++) now[firstMoving + at] = before[at] + share * (after[at] - before[at]);
    }
    this.state.set(from.state, firstMoving);
  }

  #frame(index) {
    if (!this.#decoded.has(index)) {
      for (const old of this.#decoded.keys()) if (Math.abs(old - index) > 1) this.#decoded.delete(old);
      this.#decoded.set(index, this.#decode(index));
    }
    return this.#decoded.get(index);
  }

  #decode(index) {
    const { frameBytes, moving, columns } = this.summary;
    const length = (frameBytes / 3) * 4;
    const bytes = fromBase64(this.#text.slice(index * length, (index + 1) * length));
    const frame = {};
    let at = 0;
    for (const [name, width] of columns) {
      const words = new Int32Array(moving);
      for (let body = 0; body < moving; body++) {
        let word = 0;
        for (let byte = 0; byte < width; byte++) word = (word << 8) | bytes[at++];
        words[body] = word << (32 - 8 * width);
      }
      frame[name] = new Float32Array(words.buffer);
    }
    frame.state = bytes.subarray(at, at + moving);
    return frame;
  }

  /** A point of a body's frame, in the world. */
  place(body, x, y) {
    const [cos, sin] = [Math.cos(this.angle[body]), Math.sin(this.angle[body])];
    return [this.x[body] + cos * x - sin * y, this.y[body] + sin * x + cos * y];
  }

  /** The body nearest to a point and within `slack` of it, or null. Of several that cover it, the smallest. */
  bodyAt(x, y, slack) {
    let [found, least, smallest] = [null, slack, Infinity];
    for (let body = 0; body < this.count; body++) {
      const { pieces, reach } = this.shapes[body];
      const dx = nearestTo(0, x - this.x[body], this.periods[0]);
      const dy = nearestTo(0, y - this.y[body], this.periods[1]);
      if (Math.hypot(dx, dy) > reach + slack) continue;
      const [cos, sin] = [Math.cos(this.angle[body]), Math.sin(this.angle[body])];
      for (const piece of pieces) {
        const away = distanceTo(piece, cos * dx + sin * dy, cos * dy - sin * dx);
        if (away < least || (away === least && reach < smallest)) [found, least, smallest] = [body, away, reach];
      }
    }
    return found;
  }
}

/** `value`, moved by whole periods to lie nearest to `expected`. A period of zero leaves it. */
function nearestTo(expected, value, period) {
  return period > 0 ? value + Math.round((expected - value) / period) * period : value;
}

function intoCell(value, wrap) {
  return wrap ? nearestTo((wrap[0] + wrap[1]) / 2, value, wrap[1] - wrap[0]) : value;
}

/** The square of the distance from a point to the segment that leads from the origin to `[edgeX, edgeY]`. */
function squareToSegment(x, y, edgeX, edgeY) {
  const along = clamp((x * edgeX + y * edgeY) / (edgeX * edgeX + edgeY * edgeY + 1e-30), 0, 1);
  return (x - along * edgeX) ** 2 + (y - along * edgeY) ** 2;
}

/** Zero inside the piece. */
function distanceTo({ corners, radius }, x, y) {
  let [least, isInside] = [Infinity, corners.length > 4];
  for (let k = 0; k < corners.length; k += 2) {
    const next = (k + 2) % corners.length;
    const [edgeX, edgeY] = [corners[next] - corners[k], corners[next + 1] - corners[k + 1]];
    const [dx, dy] = [x - corners[k], y - corners[k + 1]];
    isInside &&= edgeX * dy >= edgeY * dx;
    least = Math.min(least, squareToSegment(dx, dy, edgeX, edgeY));
  }
  return isInside ? 0 : Math.max(Math.sqrt(least) - radius, 0);
}
