"""From an empty cache to the first result of an exercise's checks, beside JupyterLite on the same Pyodide.

The site and JupyterLite are both served by `python -m http.server`. Every byte that a server sends is counted.
"""

import hashlib
import json
import subprocess
import sys
import time
from statistics import median

from playwright.sync_api import expect

from preflab.course.supplied import supplied_files
from preflab.routes import runtime
from preflab.store.workspace import Workspace
from tests.benchmarks.harness import Figure
from tests.benchmarks.practice import ours, slow_link
from tests.file_host import file_host
from tests.harness import Server, chromium, free_port
from tests.learner import ALL_PASSED, FIRST, editor, write

REPEATS = 3
_PYODIDE = ("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "python_stdlib.zip")
_KERNEL_NEEDS = ("micropip", "ipython", "jedi")


def build_jupyterlite(folder):
    """Its lightest interface, the REPL, with our Pyodide. The kernel's wheels come from PyPI instead of a CDN."""
    pyodide = folder / "static" / "pyodide"
    pyodide.mkdir(parents=True)
    for name in _PYODIDE:
        (pyodide / name).write_bytes(runtime.read(name))
    lock = json.loads(runtime.read("pyodide-lock.json"))
    needed, waiting = {}, list(_KERNEL_NEEDS)
    while waiting:
        name = waiting.pop().replace("_", "-")
        needed[name] = lock["packages"][name]
        waiting += needed[name]["depends"]
    download = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--only-binary", ":all:"]
    download += ["--python-version", "3.14", "--disable-pip-version-check", "--dest"]
    subprocess.run([*download, pyodide, *(f"{name}=={one['version']}" for name, one in needed.items())], check=True)
    subprocess.run([*download, folder / "pypi", "comm"], check=True)
    for package in needed.values():  # Pyodide's own copies are repacked, and so have other digests
        package["sha256"] = hashlib.sha256((pyodide / package["file_name"]).read_bytes()).hexdigest()
    (pyodide / "pyodide-lock.json").write_text(json.dumps(lock))
    settings = {"@jupyterlite/pyodide-kernel-extension:kernel": {"disablePyPIFallback": True}}
    (folder / "jupyter-lite.json").write_text(json.dumps({"jupyter-config-data": {"litePluginSettings": settings}}))
    build = [sys.executable, "-m", "jupyterlite_core", "build", "--apps", "repl", "--no-sourcemaps"]
    subprocess.run(build, cwd=folder, check=True, capture_output=True)
    return folder / "_output"


def in_preflab(page, url):
    page.goto(f"{url}?exercise={FIRST.name}", wait_until="commit")
    editor(page).wait_for()
    write(page, FIRST.alternative)
    ours(page)


def in_jupyterlite(page, url):
    files = {name: content.decode() for name, content in supplied_files().items()}
    request = json.dumps({"job": "check", "code": FIRST.alternative, "checks": FIRST.checks, "seed": 0})
    cell = f"""import json, pathlib, sys
for name, text in {files!r}.items():
    pathlib.Path("/tmp", name).parent.mkdir(parents=True, exist_ok=True)
    pathlib.Path("/tmp", name).write_text(text)
sys.path.insert(0, "/tmp")
sys.setrecursionlimit = lambda _: None  # the kernel counts itself deeper than the limit that the checker would set
from checker import jobs
results = json.loads(jobs.answer({request!r}, lambda *_: None))["results"]
f"{{sum(one['failure'] is None for one in results)}} of {{len(results)}} checks passed"
"""
    # The page takes its cell from the address, which is too long to send. So the browser puts it there.
    search = "new URLSearchParams({kernel: 'python', hideCodeInput: 1, code: " + json.dumps(cell) + "})"
    page.add_init_script(f"history.replaceState(null, '', '?' + {search})")
    page.goto(url, wait_until="commit")
    page.wait_for_function("document.querySelector('.jp-OutputArea-output')")
    expect(page.locator(".jp-OutputArea-output").first).to_contain_text(ALL_PASSED)


def first_result(browser, visit, port, path):
    with browser.new_context(viewport={"width": 1280, "height": 720}) as context:
        context.set_default_timeout(180_000)
        page = context.new_page()
        started = time.perf_counter()
        visit(page, f"http://127.0.0.1:{port}{path}")
        elapsed = time.perf_counter() - started
        page.wait_for_timeout(1500)  # for whatever is fetched afterwards, as by the spare worker
    return elapsed


def measure(bench):
    folder = bench.scratch()
    bench.command("site", folder / "site")
    relayed = free_port()
    app = Server(Workspace.open_locally(folder / "workspace"), "--public-url", f"http://127.0.0.1:{relayed}")
    with app, file_host(folder / "site") as site, file_host(build_jupyterlite(folder / "lite")) as lite:
        contestants = [
            ("site", in_preflab, site.port, free_port(), "/practice/"),
            ("app", in_preflab, app.port, relayed, "/practice"),
            ("JupyterLite", in_jupyterlite, lite.port, free_port(), "/repl/index.html"),
        ]
        with chromium() as browser:
            for name, visit, port, relay_port, path in contestants:
                first_result(browser, visit, port, path)  # the server's own first start is not the learner's
                elapsed = median(first_result(browser, visit, port, path) for _ in range(REPEATS))
                for target in ("site", "app") if name == "JupyterLite" else (name,):  # each has its own target
                    yield Figure(f"Empty cache to the {target}'s first result", name, "loopback", elapsed, "s")
                with slow_link(relay_port, port) as link:
                    link.slow = True
                    elapsed = first_result(browser, visit, relay_port, path)
                yield Figure("Empty cache to first result", name, "20 Mbit/s", elapsed, "s")
                yield Figure("Empty cache, downloaded in all", name, "20 Mbit/s", link.bytes / 1e6, "MB")
