# Second-split forgetting: CIFAR-10 images (complex) and MNIST digits (simple) under shared labels.
study: {name: complex}
experiments:
  - name: complex-merged
    data: {name: paper_cifar10+mnist}
    stratify: {kind: flips, flip_share: 0.1}
    model: {name: paper_resnet9, image_size: 32}
    seeds: 5
    split_a: &published {epochs: 100, batch_size: 512, learning_rate: 0.1, fitted_accuracy: 1.0}
    split_b: *published
    checkpoints: {every: 5}
    scales:
      cpu:
        data: {name: cifar10+mnist, limit: 12000, seed: 200}
        stratify: {seed: 200}
        model: {name: small_cnn, width: 24, image_size: 16}
        seeds: [200, 201, 202]
        split_a: &small
          {epochs: 30, batch_size: 64, learning_rate: 0.01, fitted_accuracy: 0.99, stop_after_fitted: 2}
        split_b: {<<: *small, learning_rate: 0.003}
        checkpoints: {every: 10}
      smoke:
        data: {limit: 200}
        model: {name: small_cnn, width: 8, image_size: 8}
        seeds: 1
        split_a: &tiny {epochs: 6, batch_size: 32, learning_rate: 0.02}
        split_b: *tiny
        figures: {gallery_size: 2}
        checkpoints: {every: 3}
