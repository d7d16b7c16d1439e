"""Hooks into Blender's own glTF exporter and importer."""
