"""Jobs on Dask workers, which exchange files through a shared folder."""
