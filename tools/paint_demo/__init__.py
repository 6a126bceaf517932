"""The painter of the demo set."""
