"""A character's skeleton and its pose. Nothing here needs the physics engine."""
