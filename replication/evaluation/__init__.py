"""Cross-validation, its workers and cache, its results, and the claims held against them."""
