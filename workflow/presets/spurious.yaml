# Second-split forgetting: the earliest-forgotten horses and planes have each other's backgrounds.
study: {name: spurious}
experiments:
  - name: spurious-horses-and-planes
    data: {name: cifar10, classes: [airplane, horse]}
    model: {name: paper_resnet9}
    seeds: 5
    split_a: &published {epochs: 100, batch_size: 512, learning_rate: 0.1, fitted_accuracy: 1.0}
    split_b: *published
    checkpoints: {every: 5}
    scales:
      cpu:
        data: {limit: 2500, seed: 200}
        model: {name: small_cnn, width: 16}
        seeds: [200, 201, 202]
        split_a: &small {epochs: 40, batch_size: 64, learning_rate: 0.003, fitted_accuracy: 0.995}
        split_b: *small
        checkpoints: {every: 10}
      smoke:
        data: {limit: 120}
        model: {name: small_cnn, width: 8, image_size: 8}
        seeds: 1
        split_a: &tiny {epochs: 6, batch_size: 32, learning_rate: 0.02}
        split_b: *tiny
        figures: {gallery_size: 2}
        checkpoints: {every: 3}
