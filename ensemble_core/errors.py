"""The one error that users are meant to read."""


class InputError(ValueError):
    """Something the user can put right. The message names the cause and the next step, in plain text."""
