"""Helpers for Blender's own data. Nothing here knows of Hitchpoint's properties."""
