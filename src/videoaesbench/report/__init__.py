"""Results for people: terminal tables, the HTML report and files for a paper."""
