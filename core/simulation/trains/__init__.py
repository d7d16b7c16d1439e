"""Rails, and the trains that drive kinematic bodies along them."""
