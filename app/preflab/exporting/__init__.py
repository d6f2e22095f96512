"""The way out: which pairs leave, in which layout (`formats/`), and in which kind of file (`containers/`)."""
