"""Characters: on their own feet (`walker`), or carried by a body (`character`)."""
