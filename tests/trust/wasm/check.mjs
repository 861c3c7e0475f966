// Usage: node check.mjs MODULE.wasm. Fails unless each run ends in the committed hashes.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";

const { instance } = await WebAssembly.instantiate(readFileSync(process.argv[2]));
const lines = readFileSync(new URL("../hashes.txt", import.meta.url), "utf8").trim().split("\n");
const hex = (part, digits) => BigInt.asUintN(64, instance.exports.fingerprint(part)).toString(16).padStart(digits, "0");

for (const [run, line] of lines.entries()) {
  instance.exports.play(run);
  assert.equal(`${line.split(" ")[0]} ${hex(0, 16)} ${hex(1, 8)}`, line);
  console.log(`${line} holds`);
}
