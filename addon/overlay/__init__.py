"""What each point will do, drawn in the viewport.

`glyphs`, `sitters` and `links` make sketches, `picture` places them, and only `drawing` needs a GPU.
"""
