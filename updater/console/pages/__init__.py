"""One module for each page. Its `ROUTES` maps a method and a path, below the workspace, to a function."""
