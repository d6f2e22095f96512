"""Puts the pages and routes on a socket, behind one guard."""
