"""The joins, spread over Dask workers. They pass their parts to each other through a folder that all can reach."""
