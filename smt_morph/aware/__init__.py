"""What a morph-aware system knows beyond a plain one: stems, words, classes and letters."""
