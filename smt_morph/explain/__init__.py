"""Why the decoder chose a translation, and why not another."""
