"""With this folder on PYTHONPATH, every process finds LightGBM absent, as on Windows for ARM."""

raise ImportError("LightGBM is hidden")
