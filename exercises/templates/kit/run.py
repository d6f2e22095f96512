"""Runs one of an exercise's files, with `dataset_tools` and your `practice` ready to import."""

import runpy
import sys
from pathlib import Path

if len(sys.argv) != 2 or not Path(sys.argv[1]).is_file():
    sys.exit("Name one file, as in: python run.py preference-record/example.py")
sys.path.insert(0, str(Path(sys.argv[1]).parent))
runpy.run_path(sys.argv[1], run_name="__main__")
