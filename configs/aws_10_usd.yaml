# From `trainer recommend --usd 10 --set game.stack_depth=200`. It needs a spot quota of 32 vCPUs.
# For $10.00, or 8h 26m on a c7g.8xlarge: an estimated 173B traversals, in 23.9 GB.
# Extrapolated: the budget is 220 times the largest that such choices were tested on.
# Extrapolated: such choices were tested on no-limit hold'em at 100 big blinds.
# Extrapolated: the instance's speed is assumed. `trainer bench --submit` measures it.

game:
  stack_depth: 200
  bet_sizes:                           # few after the flop, since search solves those streets
    preflop: {bet: [2bb, 3bb], raise: [[100%], [2.2x]]}
    flop: {bet: [33%, 100%], raise: [75%]}
    turn: {bet: [50%, 100%], raise: [75%]}
    river: {bet: [50%, 100%], raise: [75%]}
  max_raises_per_street: [4, 3, 2, 2]  # preflop, the big blind counts as the first
  history: full                        # `street` is smaller, but stops improving in a long run

abstraction:
  method: potential
  flop_buckets: lossless               # as many as the budget trains well
  turn_buckets: 40000
  river_buckets: 40000

training:
  mccfr_samples: 32000                 # enough that threads seldom wait for one another
  pruning: true
  checkpoint_seconds: 3600             # training waits while one is saved

cloud:
  instance: c7g.8xlarge
  max_cost_usd: 10                     # it saves and stops just short of this; raise it to go on
