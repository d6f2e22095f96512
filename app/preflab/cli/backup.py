from pathlib import Path

import click

from preflab.cli.common import json_option, open_workspace, progress_line, report, workspace_option


@click.command("backup")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@workspace_option
@json_option
def command(file: Path, folder: Path | None, as_json: bool) -> None:
    """Write the whole workspace to one file, while the app runs.

    The file holds all the data and the workspace's secret: keep it as private as the workspace.

    \b
    preflab backup /var/backups/preflab-monday.zip
    """
    from preflab.backup.saving import back_up

    with progress_line() as progress:
        contents = back_up(open_workspace(folder), file, progress)
    report(as_json, contents, f"Backed up to {contents.file}: {contents}.")
