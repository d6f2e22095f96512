"""Layouts. A new one is a module here that defines `FORMAT`, and its name in `FORMATS`."""

from preflab.exporting.format import HistoryFormat, TrainingFormat
from preflab.exporting.formats import judgments, openai, records, sharegpt, trl

FORMATS: dict[str, TrainingFormat | HistoryFormat] = {
    module.__name__.rpartition(".")[2]: module.FORMAT for module in (trl, openai, sharegpt, records, judgments)
}
