nobase_dist_pkgdata_DATA += examples/kernels.c examples/numba_kernels.py examples/operations.py \
	examples/triton_kernels.py
