"""Joints between bodies: making and removing them, their loads, and breaking."""
