"""The `diskscape` command. It imports the server only inside the commands that need it, so `check` starts fast."""

import gc

# Python would spend much of a short command in search of garbage, most of it during the imports.
gc.set_threshold(50_000)
