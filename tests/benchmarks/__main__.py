"""Prints a Markdown table for each area: python -m tests.benchmarks [AREA ...] [--sizes 100,10000]"""

import argparse
import importlib
import pkgutil
import tempfile
from pathlib import Path

from tests.benchmarks.harness import Bench

names = [module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)]) if module.name != "__main__"]
parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("areas", nargs="*", help="modules of this folder; all by default")
parser.add_argument("--sizes", default="100,10000,100000,1000000", help="numbers of pairs")
parser.add_argument("--keep", type=Path, help="a folder in which generated files and workspaces are kept between runs")
options = parser.parse_args()

with tempfile.TemporaryDirectory() as folder:
    bench = Bench(options.keep or folder, [int(size) for size in options.sizes.split(",")])
    bench.folder.mkdir(exist_ok=True)
    for area in options.areas or names:
        if measure := getattr(importlib.import_module(f"tests.benchmarks.{area}"), "measure", None):
            print(f"\n## {area}\n\n| Work | Through | Input | Figure |\n|---|---|---|---|", flush=True)
            for figure in measure(bench):
                value = f"{figure.value:,.0f}" if figure.value >= 100 else f"{figure.value:.3g}"
                print(f"| {figure.work} | {figure.interface} | {figure.input} | {value} {figure.unit} |", flush=True)
            bench.clear_scratch()
