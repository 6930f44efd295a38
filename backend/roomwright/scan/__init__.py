"""From a point cloud to walls, doors, windows and furniture."""
