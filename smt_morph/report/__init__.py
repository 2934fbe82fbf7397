"""Tables, plots, the HTML report and phrase inspection."""
