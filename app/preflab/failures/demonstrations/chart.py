"""What a demonstration computes, and how one position of its slider is drawn."""

from collections.abc import Callable, Mapping, Sequence
from html import escape
from typing import NamedTuple, Protocol

_WIDTH, _HEIGHT = 640, 380
_LEFT, _RIGHT, _TOP, _BOTTOM = 62, 622, 34, 322


class Measured(Protocol):
    @property
    def value(self) -> float | None: ...
    @property
    def low(self) -> float | None: ...
    @property
    def high(self) -> float | None: ...


class Point(NamedTuple):
    x: float
    y: float
    low: float | None = None
    high: float | None = None


class Line(NamedTuple):
    label: str
    points: list[Point]
    dot: Point | None = None


class Axis(NamedTuple):
    label: str
    ticks: Sequence[float]  # the first and the last are its ends
    format: str = "{:g}"

    def share(self, value: float) -> float:
        return (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])


class Frame(NamedTuple):
    label: str
    sentence: str
    lines: list[Line]


class Frames(NamedTuple):
    slider: str
    x: Axis
    y: Axis
    frames: list[Frame]
    telling: int = -1


def percentages(label: str, *ticks: float) -> Axis:
    return Axis(label, ticks or (0, 0.25, 0.5, 0.75, 1), "{:.0%}")


def sweep(
    x: Axis, y: Axis, steps: Sequence[float], measure: Callable[[float], tuple[Mapping[str, Measured], str]]
) -> Frames:
    """A slider along the x axis. The lines end where it stands, so that a class can predict where they go."""
    frames: list[Frame] = []
    points: dict[str, list[Point]] = {}
    for step in steps:
        figures, sentence = measure(step)
        for label, figure in figures.items():
            if figure.value is not None:
                points[label] = [*points.get(label, []), Point(step, figure.value, figure.low, figure.high)]
        lines = [Line(label, so_far, so_far[-1]) for label, so_far in points.items()]
        frames.append(Frame(x.format.format(step), sentence, lines))
    return Frames(x.label, x, y, frames)


def drawn(frames: Frames, frame: Frame) -> str:
    """A legend and an SVG chart, which the page's styles colour."""
    x, y = frames.x, frames.y

    def across(value: float) -> float:
        return round(_LEFT + x.share(value) * (_RIGHT - _LEFT), 1)

    def down(value: float) -> float:
        return round(_BOTTOM - y.share(value) * (_BOTTOM - _TOP), 1)

    parts = [
        f'<text y="16">{escape(y.label)}</text>',
        f'<text x="{(_LEFT + _RIGHT) / 2}" y="{_HEIGHT - 8}" text-anchor="middle">{escape(x.label)}</text>',
    ]
    for tick in y.ticks:
        parts.append(f'<path class="rule" d="M{_LEFT} {down(tick)}H{_RIGHT}"/>')
        parts.append(f'<text x="{_LEFT - 12}" y="{down(tick) + 5}" text-anchor="end">{y.format.format(tick)}</text>')
    for tick in x.ticks:
        parts.append(f'<text x="{across(tick)}" y="{_BOTTOM + 24}" text-anchor="middle">{x.format.format(tick)}</text>')
    for number, line in enumerate(frame.lines):
        lows = [(point.x, point.low) for point in line.points if point.low is not None]
        highs = [(point.x, point.high) for point in reversed(line.points) if point.high is not None]
        band = " ".join(f"{across(at)},{down(edge)}" for at, edge in lows + highs)
        path = " ".join(f"{across(point.x)},{down(point.y)}" for point in line.points if y.share(point.y) <= 1)
        dot = f'<circle cx="{across(line.dot.x)}" cy="{down(line.dot.y)}" r="6"/>' if line.dot else ""
        parts.append(f'<g class="line-{number}"><polygon points="{band}"/><polyline points="{path}"/>{dot}</g>')
    legend = "".join(f'<li class="line-{n}">{escape(line.label)}</li>' for n, line in enumerate(frame.lines))
    return (
        f'<ul class="legend">{legend}</ul>'
        f'<svg viewBox="0 0 {_WIDTH} {_HEIGHT}" role="img" aria-label="{escape(frame.sentence)}">{"".join(parts)}</svg>'
    )
