"""Scanning, releasing, verifying, comparing and erasing."""

from preflab.release.writer import Request, make_release
from preflab.store.workspace import Workspace
from tests.benchmarks.harness import Figure, seconds
from tests.harness import Server, chromium


def measure(bench):
    for size in bench.sizes:
        folder, input = bench.scratch(), f"{size:,} pairs"
        home = ("--workspace", folder / "workspace")  # its own, since this erases
        bench.command("import", bench.file(size), "--dataset", "pairs", *home)
        bench.command("split", "pairs", *home)

        def command(work, *arguments, home=home, input=input):
            elapsed, peak = bench.command(*arguments, *home)
            return Figure(work, "command", input, elapsed, f"s, {peak:.0f} MB")

        yield command("Scan for personal data", "scan", "pairs")
        yield command("Release, with its audit", "release", "pairs", "--out", folder / "first", "--license", "MIT")
        yield command("Verify", "verify", folder / "first")
        yield command("Write a release again", "release", "pairs", "--out", folder / "again", "--again", 1)
        workspace = Workspace.open(folder / "workspace")
        yield Figure(
            "Release, with its audit", "Python", input, seconds(make_release, workspace, "pairs", Request()), "s"
        )
        yield command("Compare two releases", "compare", 1, 2, "--dataset", "pairs")
        yield from _served(workspace, input)
        workspace.close()
        yield command("Erase one pair", "erase", "pairs", 1, "--yes")
        bench.clear_scratch()


def _served(workspace, input):
    with Server(workspace) as server, chromium() as browser:
        client, page = server.client(), server.page(browser)

        def download():
            with client.stream("GET", "/api/releases/1?dataset=pairs") as response:
                for _ in response.raise_for_status().iter_raw():
                    pass

        def show(section, text):
            page.goto(f"/data?dataset=pairs&section={section}")
            page.get_by_text(text).first.wait_for(timeout=0)

        yield Figure("Download a release", "route", input, seconds(download), "s")
        show("releases", "Download release 2")  # so that the server has imported the page
        yield Figure("List releases", "page", input, seconds(show, "releases", "Download release 2"), "s")
        yield Figure("Scan for personal data", "page", input, seconds(show, "personal-data", "did not flag"), "s")
