"""The data of a comparison, as results.json holds it."""

from __future__ import annotations

import statistics
from typing import Any

Json = dict[str, Any]

NAMES = {"jostle": "jostle", "box2d": "Box2D", "rapier": "Rapier"}
PEERS = ("box2d", "rapier")
# jostle at the peers' vector width, where the CPU has a wider one.
NARROW = "jostle_narrow"


def lead(row: Json, figure: str, engine: str = "jostle") -> float:
    """The better peer's figure over jostle's: at 2, jostle takes half the time or half the memory."""
    return float(min(row[peer][figure] for peer in PEERS) / row[engine][figure])


def spread(row: Json) -> tuple[float, float]:
    """The least and the greatest lead in speed, of runs that were made side by side."""
    leads = [min(peers) / own for own, *peers in zip(*(row[engine]["runs_ms"] for engine in NAMES), strict=True)]
    return min(leads), max(leads)


def mean_lead(rows: list[Json], engine: str = "jostle") -> float:
    return statistics.geometric_mean(lead(row, "step_ms", engine) for row in rows)


def size(row: Json) -> str:
    bodies = f"{row['bodies']:,}"
    return bodies if row["worlds"] == 1 else f"{row['worlds']:,} × {bodies}"


def rounded(value: float) -> str:
    """About three significant digits, and never an exponent."""
    return f"{value:,.{0 if value >= 100 else 1 if value >= 10 else 2 if value >= 0.1 else 3}f}"


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def versions(results: Json) -> str:
    return ", ".join(f"{name} {results['versions'][engine]}" for engine, name in NAMES.items())
