"""The Scan type, class sets, HDF5 datasets and file formats."""
