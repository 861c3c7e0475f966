#!/usr/bin/env python3
"""Times the built-in scenes on jostle, Box2D and Rapier, and writes results.json, results.svg and a page of tables.

Needs Linux on x86-64 with AVX2, cargo and a C compiler. profiles/README.md describes the method.
"""

from __future__ import annotations

import argparse
import datetime
import json
import math
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import chart
import tables
from results import NAMES, NARROW, PEERS, Json, counted, lead, mean_lead, rounded, size

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
OTHER_MODELS = ("arcade", "soft")
# The peers have no counterpart to those contact models, or to gears.
JOSTLE_ONLY = (*OTHER_MODELS, "machines")
# To keep a full run short: a step of these scenes costs much the same from start to end...
FEWER_STEPS = {"pyramid": 100, "pyramids": 100, "joint_grid": 100}
# ...and this one is slow until it has fallen asleep.
FEWER_BODIES = {"sleepers": 20_000}
STAGE_SCENES = ("pile", "gas", *OTHER_MODELS)
STAGE_BODIES = 100_000
STAGE_STEPS = 100


@dataclass(frozen=True)
class Case:
    name: str
    scene: str | Path  # a built-in one, or a file
    bodies: int
    steps: int
    worlds: int = 1

    def adjusted(self, scale: float, steps: int | None) -> Case:
        """A case of many worlds is scaled by their number."""
        bodies, worlds = self.bodies, self.worlds
        if worlds == 1:
            bodies = max(1, round(bodies * scale))
        else:
            worlds = min(max(2, round(worlds * scale)), WORLDS)
        return Case(self.name, self.scene, bodies, steps or self.steps, worlds)


# Box2D is built with room for just this many worlds; see .cargo/config.toml.
WORLDS = 4096
MANY_WORLDS = (
    Case("many_worlds", "pile", bodies=20, steps=60, worlds=WORLDS),
    Case("walkers", HERE / "walker.json", bodies=5, steps=100, worlds=WORLDS),
)


def output(*command: object, cwd: Path = ROOT) -> str:
    words = [str(word) for word in command]
    try:
        return subprocess.run(words, cwd=cwd, stdout=subprocess.PIPE, text=True, check=True).stdout
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"error: {error}")


def build(folder: Path, *targets: str) -> dict[str, str]:
    """Makes a release build, and returns the path of each program by its name."""
    lines = output("cargo", "build", "--release", "--message-format=json-render-diagnostics", *targets, cwd=folder)
    messages = map(json.loads, lines.splitlines())
    return {message["target"]["name"]: message["executable"] for message in messages if message.get("executable")}


class Bench:
    def __init__(self, scratch: Path, runs: int, width: str) -> None:
        programs = build(ROOT, "--bin", "jostle", "--example", "bench_runner") | build(HERE)
        self.jostle = programs["jostle"]
        self.commands = {"jostle": [programs["bench_runner"]]} | {peer: [programs["peers"], peer] for peer in PEERS}
        self.commands[NARROW] = ["env", f"BENCH_WIDTH={width}", programs["bench_runner"]]
        self.scene = scratch / "scene.json"
        self.runs = runs
        self.versions: dict[str, str] = {}
        self.vector_width = json.loads(output(self.jostle, "run", "pile", "--steps", 1, "--json"))["vector_width"]

    def cases(self) -> dict[str, Case]:
        rows = (line.split() for line in output(self.jostle, "scene").splitlines()[1:])
        cases = [
            Case(name, name, FEWER_BODIES.get(name, int(bodies)), FEWER_STEPS.get(name, int(steps)))
            for name, bodies, steps, *_ in rows
        ]
        return {case.name: case for case in [*cases, *MANY_WORLDS] if case.name not in JOSTLE_ONLY}

    def measure(self, case: Case, thread_counts: list[int], engines: list[str]) -> Iterator[Json]:
        """A row for each thread count. The engines take turns, so that a slow spell of the machine hits all alike."""
        scene = case.scene if isinstance(case.scene, Path) else self.scene
        if scene != case.scene:
            output(self.jostle, "scene", case.scene, "--bodies", case.bodies, "-o", scene)
        hashes = set()
        for threads in thread_counts:
            row: Json = {"scene": case.name, "worlds": case.worlds, "steps": case.steps, "threads": threads}
            reports: dict[str, list[Json]] = {engine: [] for engine in engines}
            for engine in engines * self.runs:
                text = output(*self.commands[engine], scene, case.steps, threads, case.worlds)
                report = json.loads(text, parse_float=lambda number: float(f"{float(number):.5g}"))
                self.versions[engine], row["bodies"] = report.pop("version"), report.pop("bodies")
                if engine not in PEERS:
                    hashes.add(report["hash"])
                reports[engine].append(report)
            for engine, runs in reports.items():
                median = sorted(runs, key=lambda run: run["step_ms"])[len(runs) // 2]
                row[engine] = median | {"runs_ms": [run["step_ms"] for run in runs]}
            if len(hashes) > 1:
                sys.exit(f"error: {case.name}: jostle's final state differs between runs, threads or widths")
            yield row


def compare(bench: Bench, options: argparse.Namespace) -> Json:
    cases = bench.cases()
    names = options.scenes.split(",") if options.scenes else list(cases)
    if unknown := [name for name in names if name not in cases]:
        sys.exit(f"error: --scenes: {unknown[0]!r} is not one of {', '.join(cases)}")
    engines = [*NAMES, *([NARROW] if options.width != bench.vector_width else [])]
    rows: list[Json] = []
    stages: list[Json] = []
    print(f"{'scene':<12}{'bodies':>12}{'threads':>8}", *(f"{name + ' ms':>10}" for name in NAMES.values()))
    for name in names:
        for row in bench.measure(cases[name].adjusted(options.scale, options.steps), options.threads, engines):
            times = (f"{rounded(row[engine]['step_ms']):>10}" for engine in NAMES)
            leads = f"  speed {lead(row, 'step_ms'):.2f}x  memory {lead(row, 'peak_mib'):.2f}x"
            print(f"{name:<12}{size(row):>12}{row['threads']:>8}", *times, leads, flush=True)
            rows.append(row)
    print(f"{mean_lead(rows):.2f}x the speed of the faster peer (geometric mean)")
    for name in () if options.scenes else STAGE_SCENES:
        case = Case(name, name, STAGE_BODIES, STAGE_STEPS).adjusted(options.scale, options.steps)
        stages += bench.measure(case, [1], ["jostle"])
    return {
        "date": datetime.datetime.now(datetime.timezone.utc).date().isoformat(),
        "cpu": cpu(),
        "cores": len(os.sched_getaffinity(0)),
        "vector_width": bench.vector_width,
        "compared_width": options.width,
        "versions": bench.versions | {"rustc": output("rustc", "--version").split()[1]},
        "command": " ".join(["benches/peers/run.py", *sys.argv[1:]]),
        "method": (
            "Times are milliseconds for a mean step, counted from the first step of the scene. The engines take turns,"
            f" each run in a process of its own, with {counted(options.runs, 'run')} for each figure; the median"
            " counts. Memory is that process's peak resident size, loading included. To keep a run short,"
            f" {', '.join(FEWER_STEPS)} have fewer steps than in `jostle bench`,"
            f" and {', '.join(FEWER_BODIES)} fewer bodies."
        ),
        "rows": rows,
        "stages": stages,
    }


def cpu() -> str:
    lines = Path("/proc/cpuinfo").read_text(encoding="utf-8").splitlines()
    facts = {key.strip(): value.strip() for key, _, value in (line.partition(":") for line in lines)}
    machine = ", virtual" if "hypervisor" in facts["flags"].split() else ""
    return f"{facts['model name']} (family {facts['cpu family']}, model {facts['model']}{machine})"


def count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"must be a whole number from 1 up, not {text!r}")
    return int(text)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("--scenes", metavar="A,B", help="rigid built-in scenes, many_worlds, walkers (default: all, with stages)")
    add("--scale", metavar="F", type=float, default=1.0, help="multiplies the number of bodies")
    add("--steps", metavar="N", type=count, help="in place of each scene's own number")
    add("--threads", metavar="T,U", type=lambda text: sorted(set(map(count, text.split(",")))), default=[1, 2])
    add("--runs", metavar="N", type=count, default=3, help="runs for each figure; the median counts (default: 3)")
    add("--width", metavar="NAME", default="avx2", help="also time jostle at this vector width (default: the peers')")
    add("--out", metavar="DIR", type=Path, help="default: profiles, or target/peers after --scenes, --scale or --steps")
    add("--redraw", action="store_true", help="measure nothing; make the chart and tables from DIR/results.json")
    options = parser.parse_args()
    if not 0 < options.scale < math.inf:
        parser.error("--scale must be a positive number")
    partial = options.scenes or options.steps or options.scale != 1
    options.out = options.out or ROOT / ("target/peers" if partial else "profiles")
    return options


def main() -> None:
    options = parse_options()
    data, page = options.out / "results.json", options.out / "README.md"
    options.out.mkdir(parents=True, exist_ok=True)
    if not options.redraw:
        with tempfile.TemporaryDirectory() as scratch:
            measured = compare(Bench(Path(scratch), options.runs, options.width), options)
        data.write_text(json.dumps(measured, indent=1) + "\n", encoding="utf-8")
    results = json.loads(data.read_text(encoding="utf-8"))
    (options.out / "results.svg").write_text(chart.svg(results), encoding="utf-8")
    before = page.read_text(encoding="utf-8") if page.exists() else ""
    page.write_text(tables.fill_in(before, results), encoding="utf-8")
    print(f"wrote results.json, results.svg and README.md in {options.out}")


if __name__ == "__main__":
    try:
        main()
    except OSError as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
