"""Parameters, then a layout, then one solid per part."""
