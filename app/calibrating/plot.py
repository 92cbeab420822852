"""Judge against human, as a picture in a file."""

from collections.abc import Sequence
from pathlib import Path

from matplotlib.figure import Figure

from app.calibrating.report import Pair


def save_plot(pairs: Sequence[Pair], title: str, path: Path) -> None:
    """The path's ending chooses the format."""
    figure = Figure(figsize=(6, 6), dpi=150, layout="constrained")
    axes = figure.subplots()
    axes.plot([0, 100], [0, 100], color="#98a2b3", linestyle="--", linewidth=1, label="Perfect agreement")
    axes.scatter(
        [pair.human for pair in pairs],
        [pair.judge for pair in pairs],
        color="#2553c7",
        alpha=max(0.15, min(0.7, 60 / len(pairs))),
        linewidths=0,
        label="An answer",
    )
    axes.set(xlim=(-3, 103), ylim=(-3, 103), xlabel="Human, percent", ylabel="Judge, percent", title=title)
    axes.grid(alpha=0.2)
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside lower center", ncols=2, frameon=False)
    figure.savefig(path)
