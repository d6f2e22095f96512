from pathlib import Path

import click

from preflab.cli.common import json_option, open_workspace, progress_line, report, workspace_option
from preflab.model.errors import PreflabError


@click.command("compare")
@click.argument("old")
@click.argument("new")
@click.option("--dataset", metavar="NAME", help="OLD and NEW are numbers of this dataset's releases, not folders.")
@workspace_option
@json_option
def command(old: str, new: str, dataset: str | None, folder: Path | None, as_json: bool) -> None:
    """Say what changed between two releases of one dataset.

    \b
    preflab compare chat-1 chat-2
    preflab compare 1 2 --dataset chat
    """
    from preflab.release.comparison import compare, compare_kept

    if dataset is not None and not (old.isdecimal() and new.isdecimal()):
        raise PreflabError("With --dataset, give the numbers of two releases. `preflab releases` lists them.")
    with progress_line() as progress:
        if dataset is None:
            result = compare(Path(old), Path(new), progress)
        else:
            result = compare_kept(open_workspace(folder), dataset, int(old), int(new), progress)
    report(as_json, result, "\n".join([f"From release {result.old} to release {result.new}:", *result.lines()]))
