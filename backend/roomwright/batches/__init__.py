"""Many files at once: on all cores or a Dask cluster, past bad files, and on from where a run stopped."""
