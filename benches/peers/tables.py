"""Writes the results as Markdown."""

from __future__ import annotations

from collections.abc import Iterable

from results import NAMES, NARROW, Json, counted, lead, mean_lead, rounded, size, spread, versions

BEGIN = "<!-- Written by benches/peers/run.py, down to the next comment. -->"
END = "<!-- End of the written part. -->"


def fill_in(page: str, results: Json) -> str:
    """Replaces what `page` has between the two comments, or appends it."""
    head, _, rest = page.partition(BEGIN)
    tail = rest.partition(END)[2] or "\n"
    return head + "\n\n".join([BEGIN, *blocks(results), END]) + tail


def blocks(results: Json) -> list[str]:
    rows = results["rows"]
    parts = [
        "![The speed of jostle, Box2D and Rapier on each scene](results.svg)",
        (
            f"Measured on {results['date']} with `{results['command']}`, on {counted(results['cores'], 'core')} of"
            f" {results['cpu']}, where jostle chose `{results['vector_width']}`."
            f" Versions: {versions(results)}, rustc {results['versions']['rustc']}. {results['method']}"
        ),
        (
            "A lead is the better peer's figure divided by jostle's. The spread is the least and the greatest lead"
            " in runs that were made side by side. The peers are built for `avx2`."
        ),
        summary(results),
        comparison(rows),
    ]
    if results["stages"]:
        parts += [
            "### Where a step goes",
            (
                f"Milliseconds on one thread, as the mean of the first {results['stages'][0]['steps']} steps."
                " The serial share is the part of the step that more threads cannot shorten."
            ),
            stages(results["stages"]),
        ]
    return parts


def summary(results: Json) -> str:
    rows, lines = results["rows"], []
    for engine, width in (("jostle", results["vector_width"]), (NARROW, results["compared_width"])):
        if engine in rows[0]:
            least, scene, threads = min((lead(row, "step_ms", engine), row["scene"], row["threads"]) for row in rows)
            where = f"{scene}, {counted(threads, 'thread')}"
            lines.append([f"`{width}`", f"**{mean_lead(rows, engine):.2f}**", f"{least:.2f} ({where})"])
    return table(["jostle's vector width", "geometric mean of the leads in speed", "least lead"], lines)


def comparison(rows: list[Json]) -> str:
    times, sizes = ([f"{name} {unit}" for name in NAMES.values()] for unit in ("ms", "MiB"))
    head = ["scene", "bodies", "steps", "threads", *times, "lead", "spread", *sizes, "lead"]
    return table(head, map(comparison_line, rows))


def comparison_line(row: Json) -> list[str]:
    cells = [row["scene"], size(row), str(row["steps"]), str(row["threads"])]
    cells += [*(rounded(row[engine]["step_ms"]) for engine in NAMES), f"**{lead(row, 'step_ms'):.2f}**"]
    cells.append(" to ".join(f"{end:.1f}" for end in spread(row)))
    return [*cells, *(f"{row[engine]['peak_mib']:,.0f}" for engine in NAMES), f"{lead(row, 'peak_mib'):.1f}"]


def stages(rows: list[Json]) -> str:
    reports = [row["jostle"] for row in rows]
    lines = [["bodies", *map(size, rows)]]
    lines += [[name, *(f"{one['stages_ms'][name]:.2f}" for one in reports)] for name in reports[0]["stages_ms"]]
    lines.append(["**whole step**", *(f"**{one['step_ms']:.2f}**" for one in reports)])
    lines.append(["serial share", *(f"{one['serial_share']:.1%}" for one in reports)])
    return table(["scene (model)", *(f"{row['scene']} ({row['jostle']['model']})" for row in rows)], lines)


def table(head: list[str], lines: Iterable[list[str]]) -> str:
    rule = ["---", *["--:"] * (len(head) - 1)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in [head, rule, *lines])
