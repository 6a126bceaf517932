"""What people read of `rate` and `agree`: the table of ratings, two pages and the terminal."""
