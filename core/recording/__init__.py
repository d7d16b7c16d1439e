"""What a simulation leaves behind, and ways of reading it back."""
