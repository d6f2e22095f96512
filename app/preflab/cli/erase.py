import sys
from pathlib import Path

import click

from preflab.cli.common import json_option, open_workspace, progress_line, report, workspace_option
from preflab.cli.release_options import kind_option, pairs_argument
from preflab.model.errors import PreflabError


@click.command("erase")
@click.argument("dataset")
@pairs_argument
@kind_option
@click.option("--yes", is_flag=True, help="Do not ask first.")
@workspace_option
@json_option
def command(
    dataset: str, pairs: tuple[int, ...], kind: str | None, yes: bool, folder: Path | None, as_json: bool
) -> None:
    """Erase pairs for good: those named, or all with uncleared personal data of one kind.

    Their twins in every dataset go too, and none can be imported again. It names the releases and backups that held
    them.

    \b
    preflab erase chat 12 40
    preflab erase chat --kind secret --yes
    """
    from preflab.release import clearance, erasure
    from preflab.release.pair_ids import some_ids

    if bool(pairs) == bool(kind):
        raise PreflabError("Name the pairs to erase, or a --kind, but not both. `preflab scan` lists them.")
    workspace = open_workspace(folder)
    with progress_line() as progress:
        doomed = pairs or [flag.pair_id for flag in clearance.uncleared(workspace, dataset, (), kind, progress)]
    if not doomed:
        raise PreflabError(f"No pair of {dataset} has uncleared personal data of the kind {kind}.")
    if not yes and not sys.stdin.isatty():
        raise PreflabError(f"Erasing {some_ids(doomed)} cannot be undone. Add --yes to go ahead.")
    if not yes:
        click.confirm(f"Erase {some_ids(doomed)}? This cannot be undone.", abort=True, err=True)
    with progress_line() as progress:
        erased = erasure.erase(workspace, dataset, doomed, progress)
    report(as_json, erased, "\n".join(erased.lines()))
