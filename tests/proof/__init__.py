"""Long campaigns that prove the harness. They are run by hand, and print Markdown."""
