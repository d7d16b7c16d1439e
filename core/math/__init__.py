"""Vectors, rotations and rigid poses: one at a time (`transform`), or by the array (`arrays`)."""
