"""Connecting learnmd to an agent: the parts that its `Install` wants, and the changes that those need."""
