"""From a performance to a score: written rhythms, voices and spellings."""
