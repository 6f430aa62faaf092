"""The review console: local pages over the use cases in `app`."""
