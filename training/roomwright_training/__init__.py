"""Training data, the trainer and the benchmarks."""
