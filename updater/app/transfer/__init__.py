"""Cards in and out: import (scan, merge, stage), export, whole-store dumps, and suggestions from git."""
