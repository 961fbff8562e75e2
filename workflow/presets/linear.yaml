# Second-split forgetting: both theorems on the linear model, by simulation.
study:
  name: linear
  linear: {repeats: 200}
  scales:
    cpu: {linear: {repeats: 40}}
    smoke: {linear: {repeats: 3, steps_b: 2000}}
experiments: []
