// Ties the parts together. Nothing is drawn unless something has changed.

/** A click this near to a body, in CSS pixels, picks it. */
const PICK_SLACK = 8;
const ZOOM_STEP = 1.5;

const summary = JSON.parse(byId("data-summary").textContent);
showHeader(summary);
const replay = new Replay(summary);
const player = new Player(replay.samples, summary.dt, redraw);
const charts = makeCharts(summary);
const camera = new Camera(byId("scene"), summary.frame);
const painter = new Painter(byId("scene"), replay, camera);
let selected = null;
let isDue = false;

function redraw() {
  if (isDue) return;
  isDue = true;
  requestAnimationFrame((now) => {
    player.tick(now);
    isDue = false;
    draw();
    if (player.isPlaying) redraw();
  });
}

function draw() {
  replay.seek(player.step);
  painter.paint(byId("shading").value, selected);
  for (const chart of charts) chart.show(player.step);
  showBody(replay, selected);
  showRuler(camera.scale);
}

function select(body) {
  selected = body;
  redraw();
}

function chooseShading() {
  showLegend(byId("shading").value, summary.shadings[byId("shading").value]);
  redraw();
}

const moves = {
  "zoom-in": () => camera.zoom(ZOOM_STEP),
  "zoom-out": () => camera.zoom(1 / ZOOM_STEP),
  fit: () => camera.fit(),
};
const keys = {
  " ": () => player.toggle(),
  ArrowLeft: () => player.stepBy(-1),
  ArrowRight: () => player.stepBy(1),
  Home: () => player.goToFrame(0),
  End: () => player.goToFrame(Infinity),
  Escape: () => select(null),
  "+": moves["zoom-in"],
  "=": moves["zoom-in"],
  "-": moves["zoom-out"],
  f: moves.fit,
};

for (const [id, move] of Object.entries(moves)) {
  byId(id).addEventListener("click", () => {
    move();
    redraw();
  });
}
addEventListener("keydown", (event) => {
  const action = keys[event.key];
  const isForControl = event.target.matches("select") || (event.key === " " && event.target.matches("button"));
  if (!action || isForControl || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  action();
  redraw();
});
// A clicked button gives up the focus, so that the space bar goes back to playing.
addEventListener("click", (event) => event.detail > 0 && event.target.closest("button")?.blur());

camera.listen({ moved: redraw, clicked: (x, y) => select(replay.bodyAt(x, y, PICK_SLACK / camera.scale)) });
for (const chart of charts) chart.listen((step) => player.goToFrame(replay.samples.indexNearest(step)));

for (const name of Object.keys(summary.shadings)) {
  byId("shading").append(new Option(name, name, false, name === summary.shading));
}
byId("shading").addEventListener("change", chooseShading);
chooseShading();
player.goToFrame(0);

new ResizeObserver(() => {
  if (camera.isFitted) camera.fit();
  for (const part of [painter, ...charts]) part.resize();
  draw();
}).observe(byId("stage"));
