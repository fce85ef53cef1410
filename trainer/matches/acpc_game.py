"""The game that an ACPC dealer deals. Its protocol does not say, so it comes from the dealer's definition file."""

import re
from pathlib import Path
from typing import NamedTuple

from trainer.config import Game
from trainer.config.game import MAX_CHIPS, MAX_RAISES
from trainer.errors import InputError
from trainer.poker.betting.table import MAX_STACK, with_chips
from trainer.poker.cards.notation import RANKS, SUITS

_LONGEST_FILE = 1 << 16
_LINE = re.compile(r"([a-z]+)[\s=]*((?:-?[0-9]+\b\s*)*)")
_MOST_DIGITS = 20  # of a number, which is far out of range by then
_UNCAPPED = 255
_HAND_SIZE = 5

_HOLDEM = {
    "numplayers": [2],
    "numrounds": [4],
    "firstplayer": [2, 1, 1, 1],
    "numsuits": [4],
    "numranks": [13],
    "numholecards": [2],
    "numboardcards": [0, 3, 1, 1],
}
_NO_LIMIT = {**_HOLDEM, "nolimit": [], "blind": [100, 50], "stack": [20_000, 20_000]}
_LIMIT = {**_HOLDEM, "blind": [10, 5], "raisesize": [10, 10, 20, 20], "maxraises": [3, 4, 4, 4]}


class DealersGame(NamedTuple):
    game: Game  # with the dealer's chips, and with cards by the run's names
    first_seat: int  # our number for the seat of position 0
    card_names: dict[int, int]  # from the dealer's ranks and suits to the run's, for `str.translate`


def dealers_game(path: Path | None, run: Game) -> DealersGame:
    """Without a file, the competition's heads-up hold'em: limit or no-limit, as the run is."""
    if path is None:
        return _build(_LIMIT if run.limit_bets else _NO_LIMIT, run)
    try:
        with path.open(encoding="utf-8", errors="replace") as file:
            return _build(_parse(file.read(_LONGEST_FILE + 1)), run)
    except OSError as error:
        raise InputError(f"cannot read {path} ({error.strerror})", "give `game=` the dealer's .game file") from None
    except InputError as error:
        raise InputError(f"{path} {error}", "give `game=` the definition of a heads-up game") from None


def _parse(text: str) -> dict[str, list[int]]:
    if len(text) > _LONGEST_FILE:
        raise InputError(f"is over {_LONGEST_FILE:,} characters long")
    lines = (_LINE.match(line.strip()) for line in text.lower().partition("end gamedef")[0].splitlines())
    return {
        line[1]: [int(number[:_MOST_DIGITS]) for number in re.findall("-?[0-9]+", line[2])] for line in lines if line
    }


def _build(definition: dict[str, list[int]], run: Game) -> DealersGame:
    def read(key: str, count: int, least: int, most: int, default: int | None = None) -> list[int]:
        given = (definition.get(key.lower(), []) + [default] * count)[:count]
        numbers = [number for number in given if number is not None and least <= number <= most]
        if len(numbers) < count:
            span = f"{least:,}" if least == most else f"from {least:,} to {most:,}"
            raise InputError(f"needs {key} to be {f'{count} numbers ' * (count > 1)}{span}")
        return numbers

    read("numPlayers", 1, 2, 2)
    (streets,), blinds = read("numRounds", 1, 1, 4), read("blind", 2, 0, MAX_CHIPS)
    (suits,), (ranks,) = read("numSuits", 1, 1, len(SUITS)), read("numRanks", 1, 1, len(RANKS))
    (hole_cards,), board_cards = read("numHoleCards", 1, 1, 3), read("numBoardCards", streets, 0, 7)
    openers = [player - 1 for player in read("firstPlayer", streets, 1, 2, default=1)]
    if not (unit := max(blinds)):
        raise InputError("has no blinds")
    equal = blinds[0] == blinds[1]
    first_seat = openers[0] ^ run.first_to_act[0] if equal else int(blinds[0] == unit)
    antes = equal and not run.blinds[1]  # the dealer has only blinds, and writes antes as equal ones
    # The dealer takes the highest ranks and the last suits. Without straights, only the order of ranks matters.
    dealt = RANKS[-ranks:]
    named = run.ranks if len(run.ranks) == ranks and hole_cards + sum(board_cards) < _HAND_SIZE else dealt
    rules: dict[str, object] = {
        "blinds": (0, 0) if antes else (min(blinds), unit),
        "ante": unit * antes,
        "first_to_act": tuple(position ^ first_seat for position in openers),
        "board_cards": tuple(board_cards),
        "hole_cards": hole_cards,
        "ranks": named,
        "suits": suits,
        "hand_ranking": "standard",
    }
    caps = read("maxRaises", streets, 0, _UNCAPPED, default=_UNCAPPED)
    if "nolimit" in definition:
        stacks = read("stack", 2, unit + 1, MAX_STACK)[:: -1 if first_seat else 1]
        if min(caps) < MAX_RAISES:
            raise InputError("caps the raises of a no-limit game")
        rules["limit_bets"] = None
    else:
        stacks = [0, 0]
        caps[0] += not antes  # our cap counts the big blind
        rules["limit_bets"] = tuple(read("raiseSize", streets, 1, MAX_CHIPS))
        rules["max_raises_per_street"] = tuple(caps)
    names = str.maketrans(dealt + SUITS[-suits:], named + SUITS[:suits])
    return DealersGame(with_chips(run, (stacks[0], stacks[1]), unit, **rules), first_seat, names)
