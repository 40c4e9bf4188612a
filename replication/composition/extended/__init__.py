"""The extended method: the paper's recurrent window with its own proposals, a search and rules."""
