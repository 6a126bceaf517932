"""A task for lmms-eval: `task/` runs in its environment, and `server.py` in ours."""
