"""The datasets of the extended method: the paper's proposals (sections 2.2, 4.2 and 6)."""
