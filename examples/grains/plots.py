#!/usr/bin/env python3
"""Runs the three scenes in this folder over a range each, and plots them against the published laws.

Needs NumPy and Matplotlib. docs/grains.md describes the results.
"""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray

HERE = Path(__file__).parent
DIAMETER, DENSITY, GRAVITY = 0.01, 15.0, 10.0
MASS = DENSITY * np.pi * DIAMETER**2 / 4
# Diameters at the rim of an opening that no centre passes: the `k` of Beverloo's law.
EMPTY_RIM = 2

Table = NDArray[Any]


def scene(name: str) -> Any:
    return json.loads((HERE / f"{name}.json").read_text())


def run(jostle: str, setup: Any, seconds: float, option: str, every: int) -> Table:
    """The rows of one of the command's CSV files."""
    with tempfile.TemporaryDirectory() as folder:
        table, steps = Path(folder, "out.csv"), round(seconds / setup["world"]["dt"])
        command = [jostle, "run", "-", f"--steps={steps}", f"--{option}={table}", f"--every={every}", "--json"]
        subprocess.run(command, input=json.dumps(setup), stdout=subprocess.PIPE, text=True, check=True)
        return np.genfromtxt(table, delimiter=",", names=True)


def silo(jostle: str, axes: Axes) -> str:
    setup, openings, flows = scene("silo"), np.array([10, 12, 15, 19, 24]), []
    for opening in openings:
        for wall, side in zip(setup["bodies"], (-1, 1), strict=True):
            wall["shape"]["points"][2][0] = side * opening * DIAMETER / 2
        rows = run(jostle, setup, 50 / opening, "series", 10)
        steady = rows[(rows["time"] > 0.5) & (rows["count"] > rows["count"][0] / 3)]
        flows.append(np.polyfit(steady["time"], steady["removed_mass"], 1)[0])
    widths, flow = openings - EMPTY_RIM, np.array(flows) / (DENSITY * GRAVITY**0.5 * DIAMETER**1.5)
    factor = np.mean(flow / widths**1.5)
    axes.plot(widths, factor * widths**1.5, label=f"fit: {factor:.2f} (D/d − 2)^1.5", color="grey")
    axes.plot(widths, flow, "o", label="jostle")
    axes.set(title="Silo (Beverloo)", xlabel="D/d − 2", ylabel="Q / (ρ √g d^1.5)")
    return f"silo: the flow has an exponent of {np.polyfit(np.log(widths), np.log(flow), 1)[0]:.2f}"


def shear(jostle: str, axes: Axes) -> str:
    setup, points = scene("shear"), []
    rate, cell = setup["world"]["shear_rate"], setup["world"]["wrap_x"][1] * setup["world"]["wrap_y"][1]
    for count in (830, 845, 860, 875, 890, 900):
        setup["fills"][0]["count"] = count
        rows = run(jostle, setup, 30 / rate, "series", 2)
        rows = rows[rows["time"] > 10 / rate]
        pressure, stress = -(rows["sxx"] + rows["syy"]).mean() / 2, rows["sxy"].mean()
        points.append((rate * np.sqrt(MASS / (pressure * rows["area"][0] / cell)), stress / pressure))
    inertial, friction = np.transpose(points)
    slope, least = np.polyfit(inertial, friction, 1)
    ends = np.array([0, inertial.max()])
    axes.plot(ends, least + slope * ends, label=f"fit: {least:.2f} + {slope:.2f} I", color="grey")
    axes.plot(inertial, friction, "o", label="jostle")
    axes.set(title="Shear cell (da Cruz)", xlabel="inertial number I", ylabel="shear stress / pressure")
    return f"shear: the friction is {least:.2f} + {slope:.2f} I"


def drum(jostle: str, axes: Axes) -> str:
    setup, spins, angles = scene("drum"), np.array([1.0, 1.5, 2.0, 2.4, 2.8]), []
    for spin in spins:
        setup["bodies"][0]["spin"] = spin
        rows = run(jostle, setup, 8, "state", 50)
        rows = rows[(rows["id"] > 0) & (rows["step"] > rows["step"][-1] / 3)]
        angles.append(np.degrees(np.arctan2(rows["x"].mean(), -rows["y"].mean())))
    froude = spins**2 * setup["bodies"][0]["shape"]["points"][0][0] / GRAVITY
    slope, least = np.polyfit(froude, angles, 1)
    axes.plot(froude, least + slope * froude, label=f"fit: {least:.0f}° + {slope:.0f}° Fr", color="grey")
    axes.plot(froude, angles, "o", label="jostle")
    axes.set(title="Drum (Rajchenbach)", xlabel="Froude number ω² R / g", ylabel="tilt of the bed, degrees")
    return f"drum: the tilt is {least:.1f} + {slope:.0f} Fr degrees"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jostle", help="the command, such as target/release/jostle")
    parser.add_argument("picture", help="the file to write, such as docs/media/grains.png")
    arguments, figure = parser.parse_args(), Figure(figsize=(11, 3.4), layout="constrained")
    for number, experiment in enumerate((silo, shear, drum), start=1):
        panel = figure.add_subplot(1, 3, number)
        print(experiment(arguments.jostle, panel), flush=True)
        panel.legend(frameon=False)
    figure.savefig(arguments.picture, dpi=110)
