"""Characters: on their own feet (`controller`), or carried by a body (`character`)."""
