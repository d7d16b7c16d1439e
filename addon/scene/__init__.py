"""One snapshot of the scene, which every reader, check and tool uses. It changes nothing."""
