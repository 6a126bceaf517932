"""The tables that `rate` and `agree` read: videos to rate, people's labels and models' scores."""
