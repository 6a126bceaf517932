"""The back ends: each turns a request into a reply."""
