"""Progress through work that has several stages."""

from preflab.model.progress import Progress


def part_of(progress: Progress, start: float, end: float) -> Progress:
    """The `Progress` of a stage that runs from `start` to `end` of the whole."""
    return lambda done, step: progress(start + done * (end - start), step)
