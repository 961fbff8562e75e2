"""From the files that users have to the rows that are trained on. No torch."""
