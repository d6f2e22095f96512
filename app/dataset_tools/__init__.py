"""The nine-key preference record contract, version 1.

Standard library only: the same files run on the server, in the browser and in the learner's kit.
"""
