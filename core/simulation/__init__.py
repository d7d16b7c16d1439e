"""The live world. Each mechanism is a package, and `world` says which runs when."""
