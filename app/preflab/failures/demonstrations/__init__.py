"""Valid datasets that go wrong. Each module named like a demonstration defines `frames()`, from the audit's own code.

The data is invented from fixed seeds. Nothing numerical is imported until a demonstration is first opened.
"""

import importlib
import threading
from functools import cache

from msgspec import Struct

from preflab.failures.catalogue import built_in
from preflab.failures.demonstrations.chart import Frames, drawn
from preflab.model.errors import NotFound

_ONE_AT_A_TIME = threading.Lock()  # a class opens the same one at the same moment


class Step(Struct, frozen=True):
    label: str
    sentence: str
    chart_html: str


class Slider(Struct, frozen=True):
    label: str
    steps: list[Step]
    telling: int  # the step that answers the question


def frames_of(id: str) -> Frames:
    if id not in [demonstration.id for demonstration in built_in().demonstrations]:
        raise NotFound(f"There is no demonstration {id[:64]!r}.")
    frames: Frames = importlib.import_module(f"{__name__}.{id.replace('-', '_')}").frames()
    return frames


def slider(id: str) -> Slider:
    """Every position of the slider at once, so that moving it costs the server nothing."""
    with _ONE_AT_A_TIME:
        return _slider(id)


@cache
def _slider(id: str) -> Slider:
    made = frames_of(id)
    steps = [Step(frame.label, frame.sentence, drawn(made, frame)) for frame in made.frames]
    return Slider(made.slider, steps, made.telling % len(steps))
