"""Making and checking question sets: the demo, probes, labels, drafts and reviews."""
