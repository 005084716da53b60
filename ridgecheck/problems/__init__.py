"""Problems: the record, the families that generate them, and their files."""
