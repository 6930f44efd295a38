"""Each feature timed on generated inputs of the usual size, and of ten times that."""
