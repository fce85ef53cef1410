# Hold'em at 10 to 25 big blinds, with limps and min-raises. One bot plays all the depths:
#   trainer train -c configs/short_stacks.yaml --sweep game.stack_depth=10,13,16,20,25
#   trainer export runs/short_stacks --format bot
game:
  stack_depth: 15
  blinds: [10, 20]  # fine enough for small bets
  max_raises_per_street: [3, 2, 2, 2]  # preflop, the big blind counts as the first
  bet_sizes:
    preflop:
      ip: {bet: [2bb], raise: [2x]}         # all-in is always there too
      oop: {bet: [2bb, 3bb], raise: [2.5x]}  # over a limp, and the 3-bet
    flop: {bet: [33%, 75%], raise: [2.5x]}
    default: {bet: [50%, 100%], raise: []}
  history: full

abstraction:
  method: potential
  flop_buckets: 4000
  turn_buckets: 1000
  river_buckets: 1000

training:
  iterations: 40_000
  mccfr_samples: 2_000
  pruning: true
  checkpoint_seconds: 60
  max_hours: 1
