"""One module per file format. Readers give a `Table` of columns; `scans.reading` finds out what they mean."""
