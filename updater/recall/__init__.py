"""Getting cards to an agent: the index, ranking, scope and packing."""
