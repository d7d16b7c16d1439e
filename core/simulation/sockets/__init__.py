"""Sockets that find each other, snap together and break."""
