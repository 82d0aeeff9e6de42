"""Files of arrays: npy, npz, HDF5 and NetCDF. They are read a block at a time."""
