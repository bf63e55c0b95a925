"""Timings beside the fastest alternatives; see docs/performance.md."""
