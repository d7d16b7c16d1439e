"""FBX for Unreal and Unity.

Blender's exporter has no hooks, and names a node after its object, so collision meshes and sockets
would have to be added to the artist's file. We write the format ourselves, and add nothing to it.
"""
