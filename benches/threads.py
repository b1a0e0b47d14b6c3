#!/usr/bin/env python3
"""Plots the frame time by thread count, from files that `rastile bench --json` wrote.

Past the last measured count the line is dashed: it is an estimate, by the rule in
docs/performance.md. Each line is named after its file.

pip install matplotlib
"""

import argparse
import json
from pathlib import Path

import matplotlib.pyplot as plt

COUNTS = [1, 2, 4, 8, 16, 32, 64]


def estimate_ms(run: dict[str, float], threads: int) -> float:
    serial = run["median_ms"] * run["serial_share"]
    shared = (run["median_ms"] - serial) * run["threads"] / threads
    return serial + shared + run["longest_tile_ms"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("-o", "--output", default="threads.png")
    options = parser.parse_args()

    figure, axes = plt.subplots(figsize=(7, 4), layout="constrained")
    for file in options.files:
        runs = json.loads(file.read_bytes())["runs"]
        measured = {run["threads"]: run["median_ms"] for run in runs}
        last = runs[-1]
        estimated = {count: estimate_ms(last, count) for count in COUNTS if count > last["threads"]}
        (line,) = axes.loglog(list(measured), list(measured.values()), "o-", label=file.stem)
        axes.loglog([last["threads"], *estimated], [last["median_ms"], *estimated.values()], "--",
                    color=line.get_color(), linewidth=1)
        print(file.stem, *(f"{count}: {ms:.1f} ms" for count, ms in (measured | estimated).items()), sep="  ")

    axes.set(xlabel="Threads, one to a core", ylabel="Milliseconds a frame", title="Measured (dots) and estimated (dashes)")
    axes.set_xticks(COUNTS, list(map(str, COUNTS)))
    axes.yaxis.set_major_formatter("{x:g}")
    axes.tick_params(axis="x", which="minor", bottom=False)
    axes.grid(which="both", axis="y", alpha=0.2)
    axes.legend()
    figure.savefig(options.output)


if __name__ == "__main__":
    main()
