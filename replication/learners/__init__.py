"""WEKA. Only this package knows Java."""
