"""What each point will do, drawn in the viewport.

`glyphs`, `seat_glyphs` and `connections` make draw lists, `build` places them, and `drawing` puts them
on the GPU.
"""
