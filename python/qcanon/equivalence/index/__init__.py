"""A corpus that grows: its classes in one SQLite file, and the search among them."""
