"""Every chart, declared once: a folder for each page, and `catalog` to list them."""
