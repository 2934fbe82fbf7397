"""Phrase extraction, scoring and the phrase table."""
