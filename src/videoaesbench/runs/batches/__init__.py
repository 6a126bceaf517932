"""Sending calls in batches, which outlive the command that sent them.

The `executor` decides what goes in a batch, within the `allowance` that a cost limit leaves.
`open_batches` takes each batch from its upload to its removal, and notes every step in the
`journal`, so that a later command can go on from any of them.
"""
