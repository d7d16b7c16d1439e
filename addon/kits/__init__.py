"""Building a level from a kit: collections with sockets, whose instances mate."""
