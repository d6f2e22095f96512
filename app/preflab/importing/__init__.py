"""From a file to pairs and judgments: a container gives rows, a layout says what their columns mean."""
