// Drives the replay page as a person would, and checks what it shows against `jostle run`.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, before, test } from "node:test";
import { Bench, drawn } from "./browser.js";

const ball = (position, more) => ({ position, shape: { type: "circle", radius: 1 }, ...more });
const FLOOR = { type: "static", position: [0, -1], shape: { type: "box", width: 20, height: 2 } };
/** The colour of an awake body, under `--colour sleep`. */
const AWAKE = [0xff, 0xa4, 0x5c];

let bench;
before(async () => {
  bench = await Bench.start();
  bench.write("throw.json", { world: { sleep: false }, bodies: [FLOOR, ball([-6, 6], { mass: 2, velocity: [4, 0] })] });
});
after(() => bench.stop());

/** Runs `drive` on a replay's page, which must report no error and ask for nothing. */
async function onPage(args, drive) {
  const { page, faults } = await bench.view(...args);
  await drive(page);
  await drawn(page);
  assert.deepEqual(faults, []);
  await page.close();
}

const stepShown = async (page) => Number((await page.textContent("#time")).match(/\d[\d,]*/)[0].replaceAll(",", ""));

async function scrub(page, frame) {
  await page.locator("#scrubber").fill(String(frame));
  await drawn(page);
}

/** The numbers beside a name in one of the page's lists. */
async function figures(page, list, name) {
  const text = await page.textContent(`#${list} dt:text-is("${name}") + dd`);
  return text.split(", ").map(parseFloat);
}

/** Where on the page the awake bodies are drawn, and the width and height of that. */
async function findAwake(page) {
  await drawn(page);
  return page.evaluate((colour) => {
    const scene = document.getElementById("scene");
    const copy = new OffscreenCanvas(scene.width, scene.height).getContext("2d");
    copy.drawImage(scene, 0, 0);
    const { data } = copy.getImageData(0, 0, scene.width, scene.height);
    let [left, right, top, bottom] = [Infinity, -1, Infinity, -1];
    for (let at = 0; at < data.length / 4; at++) {
      if (!colour.every((channel, index) => data[4 * at + index] === channel)) continue;
      const [x, y] = [at % scene.width, Math.floor(at / scene.width)];
      [left, right, top, bottom] = [Math.min(left, x), Math.max(right, x + 1), Math.min(top, y), y + 1];
    }
    const { x, y } = scene.getBoundingClientRect();
    return { x: x + (left + right) / 2, y: y + (top + bottom) / 2, width: right - left, height: bottom - top };
  }, AWAKE);
}

async function click(page, { x, y }) {
  await page.mouse.click(x, y);
  await drawn(page);
}

function assertNear(values, expected, slack) {
  const isNear = expected.every((value, index) => Math.abs(values[index] - value) <= slack);
  assert.ok(isNear, `${values} is not within ${slack} of ${expected}`);
}

/** A body's x, y, angle, vx, vy and spin, by `jostle run`. */
function truth(scene, steps, id) {
  const rows = bench.jostle("run", ...scene, "--steps", steps, "--state", "-").split("\n");
  return rows[1 + id].split(",").slice(2).map(Number);
}

const THROW = ["throw.json", "--steps", 120, "--colour", "sleep"];

test("it plays, pauses, steps and stops at the end", () =>
  onPage(THROW, async (page) => {
    const start = await findAwake(page);
    await page.selectOption("#speed", "0.05");
    await page.click("#play");
    await page.waitForFunction(() => document.getElementById("scrubber").value > 2);
    await page.click("#play");
    const paused = await stepShown(page);
    assert.ok((await findAwake(page)).x > start.x);
    assert.equal(await stepShown(page), paused);

    await page.click("#forward");
    await page.keyboard.press("ArrowRight");
    assert.equal(await stepShown(page), paused + 2);
    await page.click("#back");
    assert.equal(await stepShown(page), paused + 1);

    await page.selectOption("#speed", "10");
    await page.keyboard.press("Space");
    await page.waitForSelector("#time:has-text('step 120 of 120')");
    assert.equal(await page.textContent("#play"), "Play");
  }));

test("a clicked body shows its true state, and that and the charts follow the scrubber", () =>
  onPage(THROW, async (page) => {
    await click(page, await findAwake(page));
    assert.equal(await page.textContent("#body-title"), "Body 1");
    const charts = new Set();
    for (const step of [100, 30, 0]) {
      await scrub(page, step);
      const [x, y, , vx, vy, spin] = truth(["throw.json"], step, 1);
      assertNear(await figures(page, "body", "position"), [x, y], 1e-3);
      assertNear(await figures(page, "body", "velocity"), [vx, vy], 1e-3);
      assertNear(await figures(page, "energy", "kinetic"), [vx * vx + vy * vy + (spin * spin) / 2], 0.1);
      assertNear(await figures(page, "energy", "potential"), [20 * y], 0.5);
      assert.equal((await figures(page, "stages", "total")).some(Number.isNaN), step === 0);
      for (const chart of await page.$$eval(".chart", (all) => all.map((one) => one.toDataURL()))) charts.add(chart);
    }
    assert.equal(charts.size, 6);
    await page.click("#energy-chart");
    assertNear([await stepShown(page)], [60], 1);
    await click(page, { x: 900, y: 80 });
    assert.equal(await page.textContent("#body"), "");
  }));

test("a drag pans, the wheel zooms about the pointer, and Fit undoes both", () =>
  onPage(THROW, async (page) => {
    const start = await findAwake(page);
    await page.mouse.move(400, 300);
    await page.mouse.down();
    await page.mouse.move(550, 400);
    await page.mouse.up();
    const panned = await findAwake(page);
    assertNear([panned.x - start.x, panned.y - start.y], [150, 100], 1);

    await page.mouse.move(panned.x, panned.y);
    await page.mouse.wheel(0, 700);
    await page.waitForSelector("#ruler:text-is('10 m')");
    const small = await findAwake(page);
    assertNear([small.x, small.y], [panned.x, panned.y], 1.5);
    assertNear([small.width], [start.width * Math.exp(-700 / 400)], 3);

    await page.click("#fit");
    assert.deepEqual(await findAwake(page), start);
  }));

test("a thinned run says so, and its bodies keep their ids", () => {
  const scene = ["balls", "--bodies", 2000];
  return onPage([...scene, "--steps", 50, "--max-mb", 0.5], async (page) => {
    assert.match(await page.innerText("#note"), /^Thinned to fit 0.5 MB: one step in 3; [\d,]+ of 2,004 bodies/);
    await page.keyboard.press("End");
    assert.equal(await stepShown(page), 50);
    await click(page, { x: 480, y: 365 });
    const [x, y] = truth(scene, 50, Number((await page.textContent("#body-title")).slice("Body ".length)));
    assertNear(await figures(page, "body", "position"), [x, y], 0.01);
  });
});

test("a soft ball is squashed, at any size", () => {
  bench.write("soft.json", { world: { model: "soft" }, bodies: [FLOOR, ball([0, 0.7])] });
  return onPage(["soft.json", "--steps", 0, "--colour", "sleep"], async (page) => {
    for (const zooms of [0, 4]) {
      for (let done = 0; done < zooms; done++) await page.click("#zoom-out");
      const { width, height } = await findAwake(page);
      assertNear([height], [width * 0.7 * 0.7], 2);
      assert.ok(height > 5);
    }
  });
});

test("scenes of every sort play through", async () => {
  bench.write("empty.json", { bodies: [] });
  const wrapped = { wrap_x: [-5, 5], wrap_y: [-5, 5] };
  bench.write("wrapped.json", { world: wrapped, bodies: [ball([4.5, 4.5]), ball([0, 0], { sensor: true })] });
  const builtins = ["tumbler", "joint_grid", "pile"].map((name) => [name, "--bodies", 300]);
  for (const scene of [["empty.json"], ["wrapped.json"], ...builtins]) {
    await onPage([...scene, "--from", 5, "--steps", 40], async (page) => {
      assert.equal(await stepShown(page), 5);
      for (const shading of ["pressure", "body"]) await page.selectOption("#shading", shading);
      await page.click("#play");
      await page.waitForSelector("#time:has-text('step 40 of 40')");
    });
  }
});

test("a file name stays text, in the page and in SVG", () => {
  const name = `<!--<script><img src=x onerror=alert(1)> &amp; "it's" {name} ]]>.json`;
  bench.write(name, { bodies: [FLOOR] });
  return onPage([name, "--steps", 1], async (page) => {
    assert.equal(await page.textContent("#name"), name);
    assert.equal(await page.title(), `${name} · jostle`);
    bench.jostle("render", name, "--steps", 1, "-o", "name.svg");
    const texts = await page.evaluate((svg) => {
      const parsed = new DOMParser().parseFromString(svg, "image/svg+xml");
      return [...parsed.querySelectorAll("parsererror, script, img, title, text")].map((node) => node.textContent);
    }, readFileSync(bench.path("name.svg"), "utf8"));
    assert.deepEqual(texts.slice(0, 3), [name, "step 1, 0.02 s", name]);
  });
});
