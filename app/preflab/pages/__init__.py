"""One module for each page, each an outline of what is on the screen."""
