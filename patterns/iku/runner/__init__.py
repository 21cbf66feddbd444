"""Seeded tasks on local cores or on Dask, and the table that their results go to. Start with `jobs`, then `running`."""
