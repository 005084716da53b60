"""What a law is, the laws that every operation obeys, and the means to state others."""
