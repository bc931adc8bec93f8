"""What every command shares: absl flags, a short --help, one-line errors and exit statuses."""

import signal
import sys
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

from absl import flags

from face_data.base.errors import Failure, UserError

UNLISTED = "unlisted"  # The owner of flags that --help leaves out.
_WRONG_CALL, _INTERRUPTED = 2, 130


def run(main: Callable[[list[str]], int | None], *, takes_paths: bool = False) -> NoReturn:
    """Parse flags, call `main` with the other arguments, and exit with what it returns.

    The docstring of `main`'s module is the help text.
    """
    if {"-h", "--help", "-help"} & set(sys.argv[1:]):
        print(_help(main.__module__))
        sys.exit(0)
    try:
        paths = flags.FLAGS(sys.argv)[1:]
        if paths and not takes_paths:
            raise flags.Error(f"unexpected argument {paths[0]!r}")
    except (flags.Error, UnicodeError) as error:
        _fail(f"{error} (see --help)", _WRONG_CALL)
    warnings.filterwarnings("ignore", "Image size")  # Pillow's, just before we refuse the picture.
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that a kill cleans up, too.
    try:
        sys.exit(main(paths))
    except UserError as error:
        _fail(str(error), _WRONG_CALL)
    except (Failure, OSError) as error:
        _fail(str(error), 1)
    except KeyboardInterrupt:
        _fail("interrupted", _INTERRUPTED)


def path(text: str) -> Path:
    """A flag's value as a path. A shell leaves the ~ of --flag=~/folder for us to expand."""
    if not text:
        raise UserError("a path is empty")
    return Path(text).expanduser()


def optional_path(text: str | None) -> Path | None:
    """The same, for a flag that may be left out."""
    return None if text is None else path(text)


def _help(module: str) -> str:
    rows = [
        (flag.name, flag.help)
        for owner, its_flags in flags.FLAGS.flags_by_module_dict().items()
        if not owner.startswith(("absl", UNLISTED))
        for flag in its_flags
    ]
    rows.append(("flagfile", "Read flags from a file."))
    width = max(len(name) for name, _ in rows)
    lines = [f"  --{name:<{width}}  {text}" for name, text in rows]
    return "\n".join([sys.modules[module].__doc__ or "", *lines])


def _fail(message: str, status: int) -> NoReturn:
    print(f"error: {message}", file=sys.stderr)
    sys.exit(status)
