"""Seats: entering and leaving (`seat`), and who gets which (`approach`)."""
