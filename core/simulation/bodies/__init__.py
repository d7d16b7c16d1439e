"""Rigid bodies, and the points that are fixed to them."""
