"""Between ordinary text and tokens: sentences, words, spacing, case and protected spans."""
