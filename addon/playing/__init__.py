"""Play: the live world in the viewport, and keeping a take of it."""
