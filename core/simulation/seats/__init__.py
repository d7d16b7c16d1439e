"""Seats: entering and leaving (`seat`), who gets which (`approach`), and pose filters (`filters`)."""
