"""Speed and memory, measured beside the alternatives. docs/performance.md has the figures."""
