"""The figures against k."""

from collections.abc import Callable, Sequence
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from app.comparing.contest import USES_K, Strategy
from app.comparing.evaluation.figures import Figures

Measure = Callable[[Figures], float | None]

_ACCURACY = "Accuracy, with 95% intervals"
_PANELS: dict[str, Measure] = {
    _ACCURACY: lambda row: row.accuracy.value if row.accuracy else None,
    "Accuracy of one order": lambda row: row.one_order_accuracy,
    "Consistency between the orders": lambda row: row.consistency,
    "Calls a pair": lambda row: row.calls,
    "Characters of reasoning": lambda row: row.reasoning_length,
    "Key points in the reasoning": lambda row: row.key_points,
}


def draw(rows: Sequence[Figures], path: Path) -> None:
    """A strategy that has a k is a curve, which starts at `vanilla`. The others are level lines."""
    figure = Figure(figsize=(13, 7.5), layout="constrained")
    ks = sorted({row.k for row in rows if row.k is not None})
    for axes, (title, measure) in zip(figure.subplots(2, 3).flat, _PANELS.items(), strict=True):
        for number, strategy in enumerate(dict.fromkeys(row.strategy for row in rows)):
            known = [row for row in rows if measure(row) is not None]
            _draw_one(axes, strategy, known, measure, f"C{number}", intervals=title == _ACCURACY)
        axes.set(title=title, xlabel="k", xticks=ks)
        axes.grid(alpha=0.2)
    handles, labels = figure.axes[0].get_legend_handles_labels()
    if handles:
        figure.legend(handles, labels, loc="outside lower center", ncols=len(labels), frameon=False)
    figure.savefig(path, dpi=120)


def _draw_one(
    axes: Axes, strategy: Strategy, rows: Sequence[Figures], measure: Measure, colour: str, *, intervals: bool
) -> None:
    if strategy not in USES_K:
        for row in rows:
            if row.strategy == strategy:
                axes.axhline(measure(row) or 0, color=colour, linestyle="--", linewidth=1, label=strategy)
        return
    curve = [row for row in rows if row.strategy in {"vanilla", strategy}]
    ks = [row.k or 0 for row in curve]
    axes.plot(ks, [measure(row) or 0 for row in curve], color=colour, marker="o", label=strategy)
    if intervals:
        shares = [row.accuracy for row in curve if row.accuracy]
        axes.fill_between(ks, [s.low for s in shares], [s.high for s in shares], color=colour, alpha=0.1)
