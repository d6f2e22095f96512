"""One file for each kind of finding, or close family. Each holds subclasses of `check.Check`, found by themselves."""
