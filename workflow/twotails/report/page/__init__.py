"""report.html: one file that opens offline, in which the suspects are reviewed."""
