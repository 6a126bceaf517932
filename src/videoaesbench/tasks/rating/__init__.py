"""Rating videos from 1 to 5, and setting ratings beside people's."""
