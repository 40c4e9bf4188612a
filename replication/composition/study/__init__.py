"""What each of the paper's proposals is worth: on unseen chorales, and in the music."""
