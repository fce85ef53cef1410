"""The bot: `preflop.py` plays the first street, mostly by the blueprint, and `solves.py` all the others."""
