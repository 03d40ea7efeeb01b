"""Notices, errors and signals on the command line. Only results go to standard output."""

import errno
import io
import logging
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import click

from mlpviz.base.errors import MlpvizError, on_command_line
from mlpviz.base.progress import log
from mlpviz.base.words import escaped

_INTERRUPTED = 130
_ENDINGS = [number for number in signal.Signals if number.name in ("SIGTERM", "SIGHUP")]


class _Notices(logging.Handler):
    """A log handler that prints to standard error."""

    def emit(self, record: logging.LogRecord) -> None:
        click.echo(record.getMessage(), err=True)


@contextmanager
def console_output() -> Iterator[None]:
    """Show notices, and end every failure that the user can fix in one line."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    # Leaving by an exception lets drafts be removed and encoders be stopped.
    endings = [number for number in _ENDINGS if signal.getsignal(number) == signal.SIG_DFL]
    for number in endings:
        signal.signal(number, lambda number, frame: sys.exit(128 + number))
    handler, spelling = _Notices(), on_command_line.set(True)
    log.addHandler(handler)
    try:
        yield
    except MlpvizError as error:
        raise click.ClickException(str(error)) from None
    except MemoryError:
        raise click.ClickException("Out of memory. Use fewer rows, neurons or frames.") from None
    except OSError as error:
        if sys.platform == "win32" and error.errno == errno.EINVAL and not error.filename:
            raise BrokenPipeError(
                errno.EPIPE, "The reader has gone"
            ) from None  # Click ends quietly.
        raise
    except KeyboardInterrupt:
        click.echo("Interrupted. No file is left half written.", err=True)
        raise click.exceptions.Exit(_INTERRUPTED) from None
    finally:
        for number in endings:
            signal.signal(number, signal.SIG_DFL)
        on_command_line.reset(spelling)
        log.removeHandler(handler)
        log.setLevel(logging.NOTSET)


def print_line(line: str, err: bool = False) -> None:
    click.echo(escaped(line), err=err)


def print_report(text: str) -> None:
    """A result of several lines, such as a table."""
    click.echo(escaped(text, keep="\n"))


def set_quiet(quiet: bool) -> None:
    log.setLevel(logging.WARNING if quiet else logging.INFO)
