"""The same sending on Ray: `cluster` connects, `workers` routes, and each `replica` answers."""
