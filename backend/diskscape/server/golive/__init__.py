"""The go-live checklist of a system, its waivers, and its sign-off."""
