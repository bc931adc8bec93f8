"""Errors that commands print as one line, without a traceback."""


class Failure(Exception):
    """The call was right, but the work could not be finished."""


class UserError(Exception):
    """A wrong call, setting or file. The message names the cause."""


class PictureError(UserError):
    """One picture cannot be used; others are not affected."""

    def __init__(self, status: str, cause: str, name: str | None = None) -> None:
        super().__init__(status, cause, name)
        self.status = status  # docs/frontalize.md lists them.
        self.cause = cause
        self.name = name

    def __str__(self) -> str:
        return f"{self.name}: {self.cause}" if self.name else self.cause
