"""The Failure lab: records that the contract keeps or refuses, and valid datasets that still go wrong.

A new case is an entry in cases.toml. A new demonstration is an entry there and a module in demonstrations/.
"""
