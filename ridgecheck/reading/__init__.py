"""Working out how to call code that was not written for ridgecheck, and where its answer is."""
