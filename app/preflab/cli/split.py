from pathlib import Path

import click

from preflab.cli.common import json_option, open_workspace, progress_line, report, workspace_option


@click.command("split")
@click.argument("dataset")
@click.option("--ratios", default="80,10,10", show_default=True, help="The shares of train, validation and test.")
@click.option("--seed", type=int, default=0, show_default=True, help="The same seed and prompts give the same splits.")
@workspace_option
@json_option
def command(dataset: str, ratios: str, seed: int, folder: Path | None, as_json: bool) -> None:
    """Assign pairs to train, validation and test.

    Pairs with the same or nearly the same prompt stay together. A pair that has a split, assigned or imported, never
    moves, so run this again when more arrive.

    \b
    preflab split chats
    preflab split chats --ratios 90,0,10 --seed 7
    """
    from preflab.audit.assignment import split
    from preflab.audit.splitting import parse_ratios

    with progress_line() as progress:
        result = split(open_workspace(folder), dataset, parse_ratios(ratios), seed, progress)
    report(as_json, result, "\n".join(result.sentences()))
