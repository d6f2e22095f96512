"""The vocabulary and its rules, as plain values and functions. Nothing here reads or writes."""
