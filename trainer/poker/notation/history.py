"""Reading a betting history, in ACPC notation or in Slumbot's."""

import contextlib
import re

from trainer.config import Game
from trainer.config.mistake import described
from trainer.config.size import Unit, read_size
from trainer.errors import InputError
from trainer.poker.betting.rules import BettingState

MAX_HISTORY_LENGTH = 10_000
BY_STREET = "slumbot:"  # after this prefix `rN` too counts one street's chips, as `bN` always does

_SYNONYMS = str.maketrans("xk", "cc", " \t,-")
_WORD = re.compile(r"[rb][0-9]{0,12}|.", re.DOTALL)

# In lower case. A comma or a space before three digits marks thousands, and a dash after the amount is a separator.
_ODD_AMOUNT = re.compile(
    r"""[rb]\ ?(?P<amount>
        [-−–+$€£][0-9][0-9.]*
        | [0-9]*\.[0-9]+ (?:\ ?(?:bb|%|x|k))?
        | [0-9]+ [,\ ] (?![0-9]{3}(?![0-9])) [0-9]+ (?:\ ?(?:bb|%))?
        | [0-9]+ \ ?(?:bb|%)
        | [0-9][0-9,]{0,15} [xk]  # not a check, which cannot follow a bet
        | [0-9]+ [-_e'][0-9]+
        | [0-9]{13,}
    )""",
    re.VERBOSE,
)


def replay(game: Game, history: str) -> list[BettingState]:
    """The state at the start and after each action. Case and spaces are free, and so is leaving out `/`."""
    return replay_from(BettingState.start(game), history)


def is_spelt_as(state: BettingState, betting: str) -> bool:
    """Whether a dealer's betting has the same actions and streets. An amount may be more than the other can call."""
    return re.sub("[0-9]+", "0", state.history) == re.sub(
        "[0-9]+", "0", betting.rstrip("/") if state.finished else betting
    )


def is_slumbots(history: str) -> bool:
    return ":" in history and history.lower().lstrip().startswith(BY_STREET)


def replay_from(origin: BettingState, history: str) -> list[BettingState]:
    """As `replay`, for the betting that follows `origin`."""
    if len(history) > MAX_HISTORY_LENGTH:
        raise InputError(f"the history is over {MAX_HISTORY_LENGTH:,} characters long", "give one hand's betting")
    text = history.lower().translate(_SYNONYMS)
    by_street = text.startswith(BY_STREET)
    if odd := _ODD_AMOUNT.search(history.lower()):
        raise _odd_amount(odd, replay_from(origin, odd.string[: odd.start()])[-1], by_street)
    states = [origin]
    slash_fits = False
    for word in _WORD.findall(text.removeprefix(BY_STREET)):
        state = states[-1]
        if word == "/":
            if not slash_fits and not state.finished:
                raise InputError(f"the street is not over after '{state.history}'", "remove the '/' or add an action")
            slash_fits = False
            continue
        if word[0] not in "fcrb":
            raise InputError(f"{word!r} in the history is no action", "write f, c, rN and /, as in r6c/c")
        if word[1:] and (by_street or word[0] == "b"):
            states.append(_after_street_bet(state, word))
        else:
            states.append(state.after(word.replace("b", "r")))
        slash_fits = states[-1].street > state.street
    return states


def _after_street_bet(state: BettingState, word: str) -> BettingState:
    earlier, legal = state.earlier_stake, state.table_raises
    total = earlier + int(word[1:])
    if legal and not state.finished and total not in legal and total != state.game.stack:
        raise InputError(
            f"'{word}' is not legal as action {len(re.findall('[cr]', state.history)) + 1} of the hand",
            f"bet from b{legal[0] - earlier} to b{legal[-1] - earlier}, counted over the street",
        )
    return state.after(f"r{total}")


def _odd_amount(found: re.Match[str], state: BettingState, by_street: bool) -> InputError:
    """The error for an amount that is not whole chips, such as `r2.5` or `r3x`. `state` is the one before it."""
    cause, legal = f"{described(found[0])} in the history: amounts are whole chips", state.raise_range
    if state.finished or not legal:
        return InputError(cause, f"remove it, since no raise is allowed after '{state.history}'")
    by_street |= found[0][0] == "b"
    letter, earlier, span = ("b", state.earlier_stake, "street") if by_street else ("r", 0, "hand")
    or_call = "; a call is c" * (found[0][-1] in "xk" and "." not in found[0])
    for meaning, total in _meanings(found["amount"], state, earlier):
        if total in legal:
            return InputError(cause, f"{meaning}write {letter}{total - earlier}{or_call}")
    return InputError(
        cause, f"write {letter}{legal[0] - earlier} to {letter}{legal[-1] - earlier}, counted over the {span}{or_call}"
    )


def _meanings(amount: str, state: BettingState, earlier: int) -> list[tuple[str, int]]:
    """Each meaning, with the player's stake after it."""
    from trainer.poker.betting.offers import unbounded_total  # it brings numba, which a history otherwise does without

    if thousands := re.fullmatch(r"([0-9]{1,9}(?:\.[0-9]{1,3})?) ?k", amount):
        return [(f"for {amount}, ", earlier + round(1000 * float(thousands[1])))]
    if chips := re.fullmatch(r"[-−–+$€£]?([0-9]{1,3}(?:[._'][0-9]{3})+|[0-9]{1,12})(\.0{1,2})?", amount):
        meanings = [("", earlier + int(re.sub("[._']", "", chips[1])))]
    else:
        meanings = []
    if not (sized := re.fullmatch(r"([0-9.,]+) ?(bb|%|x)?", amount)):
        return meanings
    with contextlib.suppress(InputError):
        size = read_size(sized[1].replace(",", ".") + (sized[2] or "bb"))
        if size.unit != Unit.BIG_BLIND or state.game.blinds[1] > 1:  # a spot's may be just its smallest bet
            meanings.append((f"for {size}{' of the pot' * (size.unit == Unit.POT)}, ", unbounded_total(state, size)))
    return meanings
