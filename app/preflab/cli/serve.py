import os
import sys
from pathlib import Path

import click

from preflab.cli.common import open_workspace, workspace_option


@click.command("serve")
@click.option(
    "--host", default="127.0.0.1", show_default=True, help="Where to listen. 0.0.0.0 serves a classroom network."
)
@click.option(
    "--port", type=click.IntRange(1, 65535), default=8501, show_default=True, help="Learners' progress is tied to it."
)
@click.option(
    "--public-url", metavar="URL", help="The address that people use, if it has another name, HTTPS or a sub-path."
)
@click.option("--exercises", type=click.Path(exists=True, file_okay=False, path_type=Path), help="Your own exercises.")
@click.option("--no-browser", is_flag=True, help="Do not open the owner's link.")
@workspace_option
def command(
    host: str, port: int, public_url: str | None, exercises: Path | None, no_browser: bool, folder: Path | None
) -> None:
    """Start the app, and open the owner's sign-in link."""
    import threading
    import webbrowser

    from preflab.people import signin
    from preflab.server import app, site

    address = site.Site.at(host, port, public_url)
    listener = site.listen(address)
    workspace = open_workspace(folder)
    if exercises:
        os.environ["PREFLAB_EXERCISES"] = str(exercises.resolve())
    app.prepare(workspace, address)
    click.echo(f"preflab is at {address.url}, with the workspace {workspace.folder}")
    if sys.stdout.isatty():  # never into a log
        click.echo(f"Sign in as the owner: {address.owner_url}{signin.owner_link(workspace)}")
    else:
        click.echo("To sign in, make a link: preflab invite NAME --role owner")
    if not no_browser:
        threading.Thread(
            target=webbrowser.open, args=[address.owner_url + signin.owner_link(workspace)], daemon=True
        ).start()
    app.serve(workspace, address, listener)
