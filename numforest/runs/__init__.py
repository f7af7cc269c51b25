"""A long job: chunks on processes or Dask, the writers, and the journal that lets it resume."""
