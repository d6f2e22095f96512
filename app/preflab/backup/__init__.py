"""A whole workspace in one file, made while it is in use, and restored into SQLite or PostgreSQL."""
