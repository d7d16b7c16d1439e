"""Tools that place, copy, mirror and snap points. Each refuses before it changes anything."""
