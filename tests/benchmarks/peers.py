"""Label Studio and Potato on the same work. They are driven by a program that is not part of preflab.

PREFLAB_PEERS names a folder with that program, `time_peer.py`, and the environments `label-studio` and `potato`.
`time_peer.py PEER VENV --pairs N` prints JSON with `import_s`, `next_ms` and `next_ms_p95`.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

from tests.benchmarks.harness import Figure

PEERS = {"label-studio": "Label Studio", "potato": "Potato"}
LARGEST = 100_000
FIGURES = {
    "import_s": ("Import (for Potato, every start)", "s"),
    "next_ms": ("Verdict to next pair, median", "ms"),
    "next_ms_p95": ("Verdict to next pair, p95", "ms"),
}


def measure(bench):
    if not os.environ.get("PREFLAB_PEERS"):
        print("Not measured: PREFLAB_PEERS is not set.", file=sys.stderr)
        return
    folder = Path(os.environ["PREFLAB_PEERS"])
    for size in (size for size in bench.sizes if size <= LARGEST):
        for peer, name in PEERS.items():
            command = [sys.executable, folder / "time_peer.py", peer, folder / peer, "--pairs", str(size)]
            measured = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
            for key, (work, unit) in FIGURES.items():
                yield Figure(work, name, f"{size:,} pairs", measured[key], unit)
