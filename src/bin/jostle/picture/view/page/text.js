// Numbers as text, and small helpers for the document. Text only ever enters it as text nodes.

const byId = (id) => document.getElementById(id);
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const grouped = new Intl.NumberFormat("en-US").format;
const counted = (count, one, many) => `${grouped(count)} ${count === 1 ? one : many}`;

function significant(value, digits) {
  const rounded = Number(value.toPrecision(digits));
  const size = Math.abs(rounded);
  return size === 0 || (size >= 1e-4 && size < 1e6) ? String(rounded) : rounded.toExponential().replace("+", "");
}

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

/** One colour, or a ramp through several. */
function swatch(...colours) {
  const made = element("span");
  made.className = colours.length > 1 ? "swatch ramp" : "swatch";
  made.style.background = colours.length > 1 ? `linear-gradient(to right, ${colours})` : colours[0];
  return made;
}

/** Gives a canvas the pixels for its size on the screen, up to `most`, and returns how many go to a CSS pixel. */
function fitPixels(canvas, most = Infinity) {
  const [width, height] = [Math.max(canvas.clientWidth, 1), Math.max(canvas.clientHeight, 1)];
  const density = Math.min(devicePixelRatio, Math.sqrt(most / (width * height)));
  canvas.width = Math.ceil(width * density);
  canvas.height = Math.ceil(height * density);
  return density;
}
