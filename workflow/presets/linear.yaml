# Second-split forgetting: both theorems on the linear model, by simulation.
study:
  name: linear
  # The signal was chosen on seeds below 1000, so the claims are judged on the ones from there.
  linear: {repeats: 200, signal: 3, seed: 1000}
  scales:
    cpu: {linear: {repeats: 40}}
    smoke: {linear: {repeats: 3, steps_b: 2000}}
experiments: []
