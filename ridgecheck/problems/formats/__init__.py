"""Reading the user's data, in each form that it is kept in."""
