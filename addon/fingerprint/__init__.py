"""A digest of all that a bake depends on, which tells when the preview is out of date."""
