"""The manual is true: its `sh` and `python` blocks run, its links lead somewhere, and it names every command."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import click
import pytest

from preflab.cli import main

ROOT = Path(__file__).parents[2]
PAGES = {path: path.read_text(encoding="utf-8") for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
INTERPRETERS = {"sh": ["bash", "-euo", "pipefail", "-c"], "python": [sys.executable, "-c"]}


def blocks(page):
    return [(language, code) for language, code in BLOCK.findall(PAGES[page]) if language in INTERPRETERS]


def with_commands():
    for page in filter(blocks, PAGES):
        yield pytest.param(page, id=page.name, marks=[] if page.name == "README.md" else [pytest.mark.slow])


@pytest.mark.parametrize("page", list(with_commands()))
def test_a_pages_commands_run_in_order(page, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    env = os.environ | {"PREFLAB_HOME": str(tmp_path / "workspace"), "PATH": path}
    for language, code in blocks(page):
        done = subprocess.run([*INTERPRETERS[language], code], cwd=tmp_path, env=env, capture_output=True, text=True)
        assert done.returncode == 0, f"{code}\n{done.stdout}\n{done.stderr}"


def test_every_link_leads_to_a_file_and_a_heading():
    broken = []
    for page, text in PAGES.items():
        for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", BLOCK.sub("", text)):
            target = (page.parent / name).resolve() if name else page
            headings = re.findall(r"^#+ (.*)", PAGES.get(target, ""), re.MULTILINE)
            anchors = {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}
            if not target.exists() or (anchor and anchor not in anchors):
                broken.append((page.name, name, anchor))
    assert broken == []
    assert [page.name for page in list(PAGES)[1:] if f"(docs/{page.name})" not in PAGES[ROOT / "README.md"]] == []


def test_every_command_and_flag_is_in_the_manual():
    manual, context = "\n".join(PAGES.values()), click.Context(main)
    commands = {name: main.get_command(context, name) for name in main.list_commands(context)}
    assert [name for name in commands if f"preflab {name}" not in manual] == []
    flags = {flag for command in commands.values() for option in command.params for flag in option.opts}
    assert sorted(flag for flag in flags if flag.startswith("--") and flag not in manual) == []


def test_help_loads_nothing_heavy():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "preflab", "--help"], capture_output=True, text=True
    )
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "click" in loaded
    assert loaded & {"streamlit", "pandas", "sklearn", "numpy", "sqlalchemy", "pyarrow"} == set()
