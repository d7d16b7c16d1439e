"""How trains run, and what their riders feel. None of it needs the engine."""
