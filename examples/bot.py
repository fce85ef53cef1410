"""A bot that plays a trained strategy and searches from the flop on, here against random bets of any size.

python examples/bot.py RUN [--no-search]
"""

import argparse
import random

import trainer


class Bot:
    def __init__(self, strategy: trainer.Strategy, seed: int) -> None:
        self.strategy, self.rng = strategy, random.Random(seed)

    def move(self, hole: str, board: str, history: str) -> str:
        """`f`, `c` or `rN`. It is legal whatever sizes the opponent has bet."""
        return self.strategy.act(hole, board, history, rng=self.rng)


def random_move(state: trainer.State, rng: random.Random) -> str:
    return f"r{rng.choice(state.raises[:20])}" if state.raises and rng.random() < 0.3 else "c"


def main(run: str, search: bool = True) -> None:
    strategy = trainer.load_bot(run) if search else trainer.load_strategy(run)
    bot, rng = Bot(strategy, seed=1), random.Random(2)
    deck = sorted({hand[i : i + 2] for hand in strategy.hands for i in range(0, len(hand), 2)})
    hole_cards = len(strategy.hands[0]) // 2
    for number in range(10):
        rng.shuffle(deck)
        seat, hole, board = number % 2, "".join(deck[:hole_cards]), ""
        state = strategy.state()
        while not state.finished:
            board = "".join(deck[hole_cards:][: state.board_cards])
            move = bot.move(hole, board, state.history) if state.seat == seat else random_move(state, rng)
            state = strategy.state(state.history + move)
        print(f"seat {seat}  {hole}  {board or '-':10}  pot {state.pot:<4}  {state.history}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Play ten hands against random bets.")
    parser.add_argument("run", metavar="RUN", help="a run, a strategy file or a bot file")
    parser.add_argument("--search", action=argparse.BooleanOptionalAction, default=True, help="from the flop on")
    main(**vars(parser.parse_args()))
