"""Statistics of ratings: means of groups, and agreement between models and people."""
