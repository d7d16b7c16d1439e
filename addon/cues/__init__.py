"""Adding, removing and ordering the scene's cues."""
