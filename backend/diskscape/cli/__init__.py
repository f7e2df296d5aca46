"""The `diskscape` command. It imports the server only inside the commands that need it, so `check` starts fast."""
