"""Planning requests, sending them, and storing what comes back."""
