# From `trainer recommend --hours 1 --set cloud.instance=c7i.24xlarge`. It needs a spot quota of 96 vCPUs.
# For 1h 00m on a c7i.24xlarge: an estimated 47.3B traversals, in 22.8 GB.
# Extrapolated: the budget is 59 times the largest that such choices were tested on.
# Extrapolated: the instance's speed is assumed. `trainer bench --submit` measures it.

game:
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
  turn_buckets: 60000
  river_buckets: 60000

training:
  mccfr_samples: 96000                 # enough that threads seldom wait for one another
  pruning: true
  checkpoint_seconds: 900              # training waits while one is saved
  max_hours: 1                         # it saves and stops here; raise this to go on

cloud:
  instance: c7i.24xlarge
  max_cost_usd: 4.31                   # it saves and stops just short of this; raise it to go on
