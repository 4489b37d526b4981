"""The one seam for SQL that differs by database: batches in, batches out, and locks."""
