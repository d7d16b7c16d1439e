"""What every mechanism builds on: named entities, and the context that they share."""
