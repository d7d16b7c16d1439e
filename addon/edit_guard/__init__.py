"""Keeps the preview out of what Blender's own edits write.

Apply, Set Origin, parenting, snapping, Join and Make Instances Real all work from where objects are
shown, so under a preview they would store its motion for good. Nothing lets an extension act before
an operator does. So `guard` keeps each object's placement as it was before an edit, and afterwards
the other modules recognise what was worked out from a shown matrix, and work it out again from the
authored one. They act only on a match to within rounding, and so leave any other edit alone.
"""
