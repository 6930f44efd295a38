"""Simulated scans, and the training and measuring of the scan model."""
