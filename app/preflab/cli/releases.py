from pathlib import Path

import click

from preflab.cli.common import json_option, open_workspace, report, workspace_option


@click.command("releases")
@click.argument("dataset")
@workspace_option
@json_option
def command(dataset: str, folder: Path | None, as_json: bool) -> None:
    """List a dataset's releases.

    \b
    preflab releases chat
    """
    from preflab.release import history

    releases = history.listed(open_workspace(folder), dataset)
    lines = [f"{release.manifest.number}: {release.summary}" for release in releases]
    report(as_json, {"releases": releases}, "\n".join(lines) or "No releases yet. Make one with `preflab release`.")
