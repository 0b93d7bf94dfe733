"""How the window shares its process with worker threads, and how it ends.

docs/benchmarks.md says what each measure for speed gains.
"""
