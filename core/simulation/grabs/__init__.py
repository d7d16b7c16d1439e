"""Picking things up, carrying them and throwing them."""
