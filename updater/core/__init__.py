"""What the hook runs. Standard library only, and only its cheapest modules at import time."""
