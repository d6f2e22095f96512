"""Dataset text as HTML in which it is only ever text: no script runs, and nothing remote is fetched."""
