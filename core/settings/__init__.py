"""How a setting is declared, and the types of value that it can hold."""
