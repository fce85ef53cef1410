# From `trainer recommend --usd 100 --set game.stack_depth=200`. It needs a spot quota of 64 vCPUs.
# For $100.00, or 42h 39m on a c7g.16xlarge: an estimated 833B traversals, in 104.3 GB.
# Extrapolated: the budget is 2,147 times the largest that such choices were tested on.
# Extrapolated: such choices were tested on no-limit hold'em at 100 big blinds.
# Extrapolated: the instance's speed is assumed. `trainer bench --submit` measures it.
# If AWS takes the spot instance back, there is no time to save these tables: the run goes on from its last
# checkpoint.

game:
  stack_depth: 200
  bet_sizes:                           # few after the flop, since search solves those streets
    preflop: {bet: [2bb, 3bb], raise: [[75%, 100%], [2.2x]]}
    flop: {bet: [33%, 66%, 125%], raise: [50%, 100%]}
    turn: {bet: [33%, 75%, 150%], raise: [75%]}
    river: {bet: [33%, 75%, 150%], raise: [75%]}
  max_raises_per_street: [5, 3, 2, 2]  # preflop, the big blind counts as the first
  history: full                        # `street` is smaller, but stops improving in a long run

abstraction:
  method: potential
  flop_buckets: lossless               # as many as the budget trains well
  turn_buckets: 25000
  river_buckets: 25000

training:
  mccfr_samples: 64000                 # enough that threads seldom wait for one another
  pruning: true
  checkpoint_seconds: 3600             # training waits while one is saved

cloud:
  instance: c7g.16xlarge
  max_cost_usd: 100                    # it saves and stops just short of this; raise it to go on
