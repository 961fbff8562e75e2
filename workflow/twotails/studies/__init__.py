"""What each study concludes from the tables of its experiments: one module for each."""
