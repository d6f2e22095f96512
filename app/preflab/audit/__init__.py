"""What can be learnt about a dataset before training on it, and how it is split.

`dataset.py` is the way in from a workspace, and `run.py` from cases in memory. The rest is pure calculation.
"""
