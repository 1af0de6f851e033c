"""With this folder on PYTHONPATH, every process finds oneDAL absent, as on an ARM processor."""

raise ImportError("oneDAL is hidden")
