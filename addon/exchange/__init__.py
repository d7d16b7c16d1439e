"""Attachment data to and from other files."""
