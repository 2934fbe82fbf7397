"""Lines, tokens, vocabularies, parallel text and Europarl."""
