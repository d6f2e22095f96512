"""The workspace's database and files. All SQL lives here, written once for SQLite and PostgreSQL.

A function that takes a `Connection` is one step of its caller's transaction, and checks no role.
"""
