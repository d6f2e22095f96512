"""Options that the commands on releases and personal data share."""

from collections.abc import Callable
from typing import TypeVar

import click

Command = TypeVar("Command", bound=Callable[..., None])

pairs_argument = click.argument("pairs", nargs=-1, type=click.IntRange(1, 2**31 - 1), metavar="[PAIR]...")
kind_option = click.option(
    "--kind",
    type=click.Choice(["email", "phone", "card", "secret"], case_sensitive=False),
    help="One kind of personal data.",
)


def terms_options(command: Command) -> Command:
    command = click.option("--permitted-use", metavar="TEXT", help="What the data may be used for.")(command)
    command = click.option("--consent-basis", metavar="TEXT", help="On what basis it was collected.")(command)
    return click.option("--license", metavar="ID", help="Its licence, such as CC-BY-4.0.")(command)
