"""Characters that have gone limp, and how they get up again."""
