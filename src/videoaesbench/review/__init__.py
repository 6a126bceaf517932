"""A local page where people grade replies, take the test or check drafts."""
