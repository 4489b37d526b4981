"""Places outside the database where a file, once written, stays as it is."""
