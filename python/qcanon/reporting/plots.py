"""Plots for a paper: figures with their intervals, drawn by Matplotlib."""

from __future__ import annotations

import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from qcanon.results.estimates import Interval

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Okabe and Ito's colours, which readers who are colour-blind tell apart. Markers serve for print.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
_MARKERS = "osD^vPX"
_STYLE: dict[Any, Any] = {
    "text.parse_math": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "qcanon",
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
}
MOST_LABELS = 40
_LONGEST_LABEL = 32


class Point(NamedTuple):
    """A figure, if it is defined, and its interval."""

    value: float | None
    interval: Interval | None = None


def _short(label: str) -> str:
    text = "".join(one if one.isprintable() else "?" for one in label)
    return text if len(text) <= _LONGEST_LABEL else f"…{text[1 - _LONGEST_LABEL :]}"


@dataclass(frozen=True)
class Plot:
    """A point for each label in each series. Only the first `MOST_LABELS` are drawn."""

    title: str
    labels: Sequence[str]
    series: Mapping[str, Sequence[Point]]
    axis: str
    """What the values are."""
    scale: Literal["percent", "log", "linear"] = "percent"
    along: str = ""
    """If the labels have an order, what they are. They then run along the bottom."""

    def figure(self) -> Figure:
        """A figure that `pyplot` knows nothing of."""
        import matplotlib
        from matplotlib import ticker
        from matplotlib.figure import Figure

        labels, count = list(map(_short, self.labels[:MOST_LABELS])), len(self.series)
        height = 3.0 if self.along else 1.1 + len(labels) * (0.14 + 0.1 * count)
        with matplotlib.rc_context(_STYLE):
            figure = Figure((5.4, height), layout="constrained")
            axes, handles = figure.subplots(), list[Any]()
            for number, points in enumerate(self.series.values()):
                shift = (number - (count - 1) / 2) * (0.2 if self.along else 0.7) / count
                places, values, below, above = [], [], [], []
                for place, (value, interval) in enumerate(points[:MOST_LABELS]):
                    if value is not None:
                        low, high = interval or (value, value)
                        places.append(place + shift)
                        values.append(value)
                        below.append(max(value - low, 0))
                        above.append(max(high - value, 0))
                style: dict[str, Any] = {
                    "color": _COLOURS[number % len(_COLOURS)],
                    "ms": 4,
                    "lw": 1,
                }
                style |= {
                    "marker": _MARKERS[number % len(_MARKERS)],
                    "ls": "-" if self.along else "",
                }
                style["yerr" if self.along else "xerr"] = below, above
                x, y = (places, values) if self.along else (values, places)
                handles.append(axes.errorbar(x, y, **style))
            named, measured = (axes.xaxis, axes.yaxis) if self.along else (axes.yaxis, axes.xaxis)
            step = len(labels) // 16 + 1 if self.along else 1
            named.set_ticks(range(0, len(labels), step), labels[::step])
            named.set_label_text(self.along)
            if not self.along:
                axes.set_ylim(len(labels) - 0.5, -0.5)
            if self.scale == "log":
                (axes.set_yscale if self.along else axes.set_xscale)("log")
                measured.set_major_formatter("{x:g}")
                measured.set_minor_formatter(ticker.NullFormatter())
                measured.set_major_locator(ticker.LogLocator(subs=_steps(self.series)))
            elif self.scale == "percent":
                measured.set_major_formatter(ticker.PercentFormatter(1))
                if self.along:
                    top = max(axes.get_ylim()[1], 0.05)
                    axes.set_ylim(-0.02 * top, top)
                else:
                    axes.set_xlim(-0.02, 1.02)
            measured.set_label_text(self.axis)
            measured.grid(alpha=0.3)
            if count > 1:
                names = list(map(_short, self.series))
                figure.legend(handles, names, loc="outside upper center", ncols=3, frameon=False)
        return figure

    def svg(self) -> bytes:
        """The same every time, with its text as text."""
        import matplotlib

        file = io.BytesIO()
        with matplotlib.rc_context(_STYLE):
            self.figure().savefig(file, format="svg", metadata={"Date": None})
        return file.getvalue()


def _steps(series: Mapping[str, Sequence[Point]]) -> Sequence[float]:
    """The ticks within each power of ten."""
    values = [point.value for points in series.values() for point in points if point.value]
    return (1, 2, 5) if values and max(values) < 200 * min(values) else (1,)
