"""Questions about controlled edits to anyone's footage, whose keys are true by construction."""

from videoaesbench.probes.make import PER_VIDEO, ProbeSet, make_probes

__all__ = ["PER_VIDEO", "ProbeSet", "make_probes"]
