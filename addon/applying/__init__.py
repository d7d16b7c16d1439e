"""Apply: the preview as NLA strips, on top of the artist's own animation."""
