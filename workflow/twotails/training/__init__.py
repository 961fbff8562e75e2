"""One trainer for every phase. What differs between phases is passed in."""
