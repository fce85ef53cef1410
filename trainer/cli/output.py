"""Plain text for people, JSON for programs, and asking the user."""

import contextlib
import json
import re
import sys
from collections.abc import Mapping

import typer

_ARGUMENT = re.compile(r"`([a-z_]+)=([^`]*)`")
_FLAGS = {"overrides": "--set"}

APPROXIMATE = "A quick flop is approximate, and its exploitability is not known."


def say(text: str) -> None:
    """Write a line to standard error. A closed terminal must not keep a run from saving."""
    with contextlib.suppress(OSError):
        print(text, file=sys.stderr, flush=True)


def print_json(result: Mapping[str, object]) -> None:
    """JSON has no NaN or Infinity, so such a figure is null."""
    print(json.dumps(json.loads(json.dumps(result), parse_constant=lambda _: None)))


def with_flags(message: str) -> str:
    """Spells the arguments that a message names as flags: `method="lbr"` becomes --method lbr."""

    def flag(argument: re.Match[str]) -> str:
        name, value = _FLAGS.get(argument[1], "--" + argument[1].replace("_", "-")), argument[2].strip('"')
        return name if value in ("", "True") else f"{name} {value}"

    return _ARGUMENT.sub(flag, message)


_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f-\x9f\ud800-\udfff]")


def is_interactive() -> bool:
    return sys.stdin is not None and sys.stdin.isatty()


def confirm(question: str, yes: bool) -> None:
    """Asks only on a terminal, and ends the command on anything but yes."""
    if yes:
        return
    if not is_interactive():
        say("There is no terminal to ask on, so this goes ahead without asking.")
        return
    print(f"{question} [y/N] ", end="", file=sys.stderr, flush=True)
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        say("Nothing was changed.")
        raise typer.Abort


def inert(text: str) -> str:
    """One line, with no character that a terminal would obey."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)
