"""The JSON Schemas of our files, and what writes them."""
