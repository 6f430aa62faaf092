"""Times learnmd as people run it. See docs/performance.md."""
