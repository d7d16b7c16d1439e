"""Measures seats from the geometry of furniture. Only `store_fit` changes anything.

`model` reads the triangles, and `probe` feels them with rays. `cushion`, `symmetry` and `heading` find
what is sat on and which way, `lanes` where on it, and `profile` measures that. `finding` looks for places
to sit, with the help of `names` and `judging`, and `clipping` for a rider who is in the furniture.
"""

from .measuring import SeatFit, measure_seat, store_fit

__all__ = ["SeatFit", "measure_seat", "store_fit"]
