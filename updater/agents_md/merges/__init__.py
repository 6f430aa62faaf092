"""Settling merge conflicts in the learned sections. resolution.py is the way in."""
