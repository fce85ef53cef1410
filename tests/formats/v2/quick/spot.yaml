game: {ranks: 9TJQKA}
spot:
  pot: 20
  stack: 40
  oop: "QQ+,AKs,JTs"
  ip: "JJ,TT,AQs,KQs:0.5"
  bet_sizes: {bet: [50%], raise: []}
