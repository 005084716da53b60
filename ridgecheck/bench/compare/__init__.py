"""A user's solvers timed beside the references: `ridgecheck bench`."""
