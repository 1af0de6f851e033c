"""Where and how fits run: the pool, its workers, and what a worker does."""
