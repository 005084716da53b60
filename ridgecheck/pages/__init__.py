"""What every HTML page shares: the frame, the style and inline figures."""
