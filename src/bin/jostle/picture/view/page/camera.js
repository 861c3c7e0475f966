// What part of the world shows, and the gestures that change it. Screen lengths are in CSS pixels.

/** A press that moves less than this is a click. */
const CLICK_SLACK = 4;
/** Kept free for the controls that float at the bottom. */
const CONTROLS_HEIGHT = 48;

class Camera {
  /** Until it is moved, it keeps the whole scene in sight as the window changes. */
  isFitted = true;

  constructor(canvas, frame) {
    Object.assign(this, { canvas, frame });
    this.fit();
  }

  fit() {
    const [left, bottom, right, top] = this.frame;
    const [width, height] = [this.canvas.clientWidth, this.canvas.clientHeight - CONTROLS_HEIGHT];
    this.scale = Math.min(Math.max(width, 1) / (right - left), Math.max(height, 1) / (top - bottom));
    this.fittedScale = this.scale;
    this.x = (left + right) / 2;
    this.y = (bottom + top) / 2 - CONTROLS_HEIGHT / 2 / this.scale;
    this.isFitted = true;
  }

  /** Takes pixels from the middle of the canvas. */
  toWorld(x, y) {
    return [this.x + x / this.scale, this.y - y / this.scale];
  }

  pan(dx, dy) {
    [this.x, this.y] = this.toWorld(-dx, -dy);
    this.isFitted = false;
  }

  /** The point `[x, y]`, in pixels from the middle, stays where it is. */
  zoom(factor, x = 0, y = 0) {
    this.pan(-x, -y);
    this.scale = clamp(this.scale * factor, this.fittedScale / 1e3, this.fittedScale * 1e6);
    this.pan(x, y);
  }

  /** Lets a drag pan, and the wheel or two fingers zoom. */
  listen({ moved, clicked }) {
    const { canvas } = this;
    const pointers = new Map();
    let travel = 0;
    const at = (event) => [event.offsetX - canvas.clientWidth / 2, event.offsetY - canvas.clientHeight / 2];
    canvas.addEventListener("pointerdown", (event) => {
      if (event.button !== 0) return;
      travel = pointers.size > 0 ? Infinity : 0;
      pointers.set(event.pointerId, at(event));
      canvas.setPointerCapture(event.pointerId);
    });
    canvas.addEventListener("pointermove", (event) => {
      const [from, to] = [pointers.get(event.pointerId), at(event)];
      if (!from) return;
      pointers.set(event.pointerId, to);
      travel += Math.hypot(to[0] - from[0], to[1] - from[1]);
      const other = [...pointers.values()].find((point) => point !== to);
      const span = (point) => Math.max(Math.hypot(point[0] - other[0], point[1] - other[1]), 1);
      if (other) this.zoom(span(to) / span(from), ...other);
      else this.pan(to[0] - from[0], to[1] - from[1]);
      moved();
    });
    canvas.addEventListener("pointerup", (event) => {
      if (pointers.delete(event.pointerId) && travel < CLICK_SLACK) clicked(...this.toWorld(...at(event)));
    });
    canvas.addEventListener("pointercancel", (event) => pointers.delete(event.pointerId));
    const turnWheel = (event) => {
      event.preventDefault();
      const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
      this.zoom(Math.exp(-pixels / 400), ...at(event));
      moved();
    };
    canvas.addEventListener("wheel", turnWheel, { passive: false });
  }
}
