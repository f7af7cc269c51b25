"""The errors that a user can act on. The command line prints them without a traceback."""

from os import PathLike

_MOST_QUOTED = 2000  # characters


class InputError(ValueError):
    """Bad input or settings, with the place where they were found."""

    def __init__(self, problem: str, path: str | PathLike[str] | None = None, line: int | None = None):
        super().__init__(problem, path, line)
        self.problem, self.path, self.line = problem, path, line

    def __str__(self) -> str:
        if self.path is None:
            return self.problem if self.line is None else f"line {self.line}: {self.problem}"
        place = str(self.path) if self.line is None else f"{self.path}:{self.line}"
        return f"{place}: {self.problem}"

    def at(self, path: str | PathLike[str] | None, line: int | None = None) -> "InputError":
        """Return the same error, placed in a file."""
        return type(self)(self.problem, path, line)


class TooLargeError(InputError):
    """Input past a stated limit of size or nesting."""


def shortened(text: str) -> str:
    """Return as much of a user's text as an error keeps."""
    return text if len(text) <= _MOST_QUOTED else f"{text[: _MOST_QUOTED - 100]}… ({len(text):,} characters)"
