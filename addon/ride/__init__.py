"""The ride analysis in Blender: running it, keeping what it found, its curves and its camera."""
