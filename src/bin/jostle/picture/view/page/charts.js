// Chooses the step whose energy and stage times are shown. charts.rs describes the data.

import { Chart, milliseconds, sum } from "./chart.js";
import { Samples, readBlock } from "./replay.js";
import { byId, grouped } from "./text.js";
/** @import { Replay } from "./replay.js" */

const ENERGIES = ["kinetic", "potential", "stored"];
/** How far a mouse and a finger may miss their mark, in CSS pixels. */
const [MOUSE_SLACK, FINGER_SLACK] = [3, 10];

/** @param {string} block @param {number} width */
function readRows(block, width) {
  const numbers = [...new Float32Array(readBlock(block))];
  return Array.from({ length: numbers.length / width }, (_, row) => numbers.slice(row * width, (row + 1) * width));
}

export class Charts {
  /** The step that was chosen on a chart. The scene may have no frame for it. @type {number | null} */
  #chosen = null;
  /** @type {number | null} */
  #hovered = null;

  /**
   * `seek` moves the scene as near to a step as it can. `changed` is called when there is something new to draw.
   * @param {Replay} replay @param {{ seek: (step: number) => void, changed: () => void }} handlers
   */
  constructor(replay, handlers) {
    const { summary } = replay;
    const { first, last, chartStride, stages, model } = summary;
    const groups = new Samples(first, last, chartStride);
    const names = ENERGIES.slice(0, model === "soft" || model === "grains" ? 3 : 2);
    const energies = readRows("energies", ENERGIES.length).map((row, index) => {
      return { step: groups.stepOf(index), values: row.slice(0, names.length) };
    });
    const times = readRows("times", 1 + stages.length).map(([later, ...values], index) => {
      return { step: groups.stepOf(index + 1) - later, values };
    });
    this.replay = replay;
    this.handlers = handlers;
    this.charts = [
      { chart: new Chart("energy", names, energies, summary), columns: [0, names.length] },
      // No step leads to the first frame.
      {
        chart: new Chart("stages", stages, [{ step: first, values: stages.map(() => NaN) }, ...times], summary),
        columns: [ENERGIES.length],
      },
    ];
    for (const { chart } of this.charts) this.#listen(chart);
    if (times.length > 0) this.#nameSlowest(times.reduce((a, b) => (sum(b.values) > sum(a.values) ? b : a)));
  }

  resize() {
    for (const { chart } of this.charts) chart.resize();
  }

  /** Goes back to the figures of the scene's own step. @param {boolean} keepsHover */
  release(keepsHover) {
    this.#chosen = null;
    if (!keepsHover) this.#hovered = null;
  }

  /** @param {number} sceneStep */
  show(sceneStep) {
    const asked = this.#hovered ?? this.#chosen;
    const step = asked ?? Math.floor(sceneStep);
    for (const { chart, columns } of this.charts) {
      const point = chart.points[chart.indexNearest(step)];
      const values = point.step === step ? null : this.replay.figuresAt(step)?.slice(...columns);
      chart.show(sceneStep, values ? { step, values } : point);
      chart.caption.classList.toggle("elsewhere", asked !== null && chart.step !== sceneStep);
    }
  }

  /** @param {number} step */
  #choose(step) {
    this.handlers.seek(step);
    this.#chosen = step;
  }

  /** @param {number | null} step */
  #hover(step) {
    this.#hovered = step;
    this.handlers.changed();
  }

  /** @param {Figures} slowest */
  #nameSlowest({ step, values }) {
    const stage = this.replay.summary.stages[values.indexOf(Math.max(...values))];
    const button = byId("slowest");
    button.textContent = `Slowest: step ${grouped(step)} · ${milliseconds(sum(values))} ms · ${stage}`;
    button.hidden = false;
    button.addEventListener("click", () => this.#choose(step));
  }

  /** @param {Chart} chart */
  #listen(chart) {
    const { canvas, points } = chart;
    /** @param {Figures | undefined} point */
    const choosePoint = (point) => point && this.#choose(point.step);
    const before = () => points.filter(({ step }) => step < chart.step).at(-1);
    const after = () => points.find(({ step }) => step > chart.step);
    byId(`${chart.id}-before`).addEventListener("click", () => choosePoint(before()));
    byId(`${chart.id}-after`).addEventListener("click", () => choosePoint(after()));

    // A finger may be about to scroll the page, so it chooses nothing until it lifts or moves sideways.
    /** Where such a finger came down. @type {number | null} */
    let undecidedX = null;
    /** @param {PointerEvent} event */
    const stepUnder = ({ offsetX, pointerType }) =>
      chart.stepAt(offsetX, pointerType === "touch" ? FINGER_SLACK : MOUSE_SLACK);
    canvas.addEventListener("pointerdown", (event) => {
      if (event.button !== 0) return;
      canvas.setPointerCapture(event.pointerId);
      undecidedX = event.pointerType === "touch" ? event.offsetX : null;
      if (undecidedX === null) this.#choose(stepUnder(event));
    });
    canvas.addEventListener("pointermove", (event) => {
      if (undecidedX !== null && Math.abs(event.offsetX - undecidedX) <= FINGER_SLACK) return;
      undecidedX = null;
      if (canvas.hasPointerCapture(event.pointerId)) this.#choose(stepUnder(event));
      else this.#hover(stepUnder(event));
    });
    canvas.addEventListener("pointerup", (event) => {
      if (undecidedX !== null) this.#choose(stepUnder(event));
    });
    canvas.addEventListener("pointerleave", () => {
      undecidedX = null;
      this.#hover(null);
    });
  }
}
