"""The two ways in which judging can be impossible."""


class UsageError(ValueError):
    """The run cannot go ahead. The message names the cause and the remedy."""


class NoVerdict(Exception):
    """One case cannot be judged. The message is the reason under which it is counted."""
