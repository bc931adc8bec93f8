"""The data sets as their publishers lay them out, and users' own lists."""
