# Second-split forgetting: MNIST as it is, in the plane of learning time and forgetting time.
study: {name: mnist-map}
experiments:
  - name: mnist-map-digits
    data: {name: mnist}
    model: {name: paper_resnet9}
    seeds: 5
    split_a: &published {epochs: 100, batch_size: 512, learning_rate: 0.1, fitted_accuracy: 1.0}
    split_b: *published
    checkpoints: {every: 5}
    scales:
      cpu:
        data: {limit: 10000, seed: 200}
        model: {name: small_cnn, width: 16, image_size: 16}
        seeds: [200, 201, 202]
        split_a: &small {epochs: 30, batch_size: 64, learning_rate: 0.01, stop_after_fitted: 2}
        split_b: *small
        checkpoints: {every: 3}
      smoke:
        data: {limit: 200}
        model: {name: small_cnn, width: 8, image_size: 8}
        seeds: 1
        split_a: &tiny {epochs: 6, batch_size: 32, learning_rate: 0.02}
        split_b: *tiny
        figures: {gallery_size: 2}
        checkpoints: {every: 3}
