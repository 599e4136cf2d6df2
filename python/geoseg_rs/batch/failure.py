"""An error as one line of text, which can cross from any worker."""

import errno
from dataclasses import dataclass
from pathlib import Path

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EROFS)


@dataclass(frozen=True)
class Failure:
    """What went wrong, and whether every later file would meet it too."""

    message: str
    is_fatal: bool = False

    def about(self, path: Path) -> str:
        """Return the message, with the name of the file unless it has that already."""
        return self.message if str(path) in self.message else f"{path}: {self.message}"

    @classmethod
    def of(cls, error: BaseException) -> "Failure":
        """Describe an exception."""
        if isinstance(error, OSError) and error.strerror:
            no_room = error.errno in _NO_ROOM
            place = "" if no_room or error.filename is None else f": {error.filename}"
            return cls(error.strerror + place, no_room)
        if isinstance(error, MemoryError):
            return cls("there is not enough memory")
        expected = isinstance(error, ValueError | OSError)
        return cls(str(error) if expected else f"{type(error).__name__}: {error}")
