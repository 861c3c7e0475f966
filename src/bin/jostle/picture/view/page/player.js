// The step shown, and the controls that change it. When paused, it is always a step that was recorded.

/** After a longer wait, in seconds, such as in a hidden tab, playing goes on where it was. */
const LONGEST_WAIT = 0.25;
const SPEEDS = [0.05, 0.1, 0.25, 0.5, 1, 2, 4, 10];

class Player {
  isPlaying = false;
  #lastTick = null;

  /** Calls `changed` when there is something new to draw. */
  constructor(samples, dt, changed) {
    Object.assign(this, { samples, dt, changed, step: samples.first });
    // Real time, unless the run would be over at once or go on and on.
    const seconds = (samples.last - samples.first) * dt;
    const usual = seconds > 0 && (seconds < 0.5 || seconds > 300) ? 10 ** Math.round(Math.log10(seconds / 10)) : 1;
    const speeds = [...new Set([1, ...SPEEDS.map((speed) => Number((speed * usual).toPrecision(2)))])];
    for (const speed of speeds.sort((a, b) => a - b)) byId("speed").append(new Option(`${speed}×`, speed));
    byId("speed").value = Number(usual.toPrecision(2));
    byId("scrubber").max = samples.lastIndex;
    byId("time").style.minWidth = `${this.#caption(samples.last).length}ch`;
    byId("scrubber").addEventListener("input", (event) => this.goToFrame(Number(event.target.value)));
    byId("play").addEventListener("click", () => this.toggle());
    byId("back").addEventListener("click", () => this.stepBy(-1));
    byId("forward").addEventListener("click", () => this.stepBy(1));
  }

  toggle() {
    if (this.isPlaying) return this.stepBy(0);
    if (this.step >= this.samples.last) this.step = this.samples.first;
    [this.isPlaying, this.#lastTick] = [true, null];
    this.#announce();
  }

  stepBy(frames) {
    this.goToFrame(this.samples.indexNearest(this.step) + frames);
  }

  goToFrame(index) {
    this.isPlaying = false;
    this.step = this.samples.stepOf(clamp(index, 0, this.samples.lastIndex));
    this.#announce();
  }

  /** `now` is in milliseconds. */
  tick(now) {
    if (!this.isPlaying) return;
    const seconds = Math.min((now - (this.#lastTick ?? now)) / 1000, LONGEST_WAIT);
    this.#lastTick = now;
    this.step = Math.min(this.step + (seconds * Number(byId("speed").value)) / this.dt, this.samples.last);
    this.isPlaying = this.step < this.samples.last;
    this.#announce();
  }

  #announce() {
    const label = this.isPlaying ? "Pause" : "Play";
    // Replacing the text under a pressed pointer would lose the click in some browsers.
    if (byId("play").textContent !== label) byId("play").textContent = label;
    byId("scrubber").value = this.samples.indexNearest(this.step);
    byId("time").textContent = this.#caption(Math.floor(this.step));
    this.changed();
  }

  #caption(step) {
    const seconds = (step * this.dt).toFixed(Math.max(Math.ceil(-Math.log10(this.dt)), 0));
    return `step ${grouped(step)} of ${grouped(this.samples.last)} · ${seconds} s`;
  }
}
