"""Everything that configures Numba. Start at `kernels`; `vectors`, `machine` and `random` are used inside kernels."""
