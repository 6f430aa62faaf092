"""The backends that speak HTTP. Each module has `connect(choice)`, and imports its SDK only to make a call."""
