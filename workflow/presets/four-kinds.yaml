# Second-split forgetting: typical, complex, rare and mislabeled examples under shared labels.
study: {name: four-kinds}
experiments:
  - name: four-kinds-merged
    data: {name: tailed_cifar10+mnist}
    stratify: {kind: flips, flip_share: 0.1}
    model: {name: paper_resnet9, image_size: 32}
    seeds: 5
    split_a: &published {epochs: 100, batch_size: 512, learning_rate: 0.1, fitted_accuracy: 1.0}
    split_b: *published
    checkpoints: {every: 5}
    scales:
      cpu:
        repeats: 3
        data: {limit: 4000, seed: 100}
        stratify: {seed: 100}
        model: {name: small_cnn, width: 16}
        seeds: [100]
        split_a: &small {epochs: 40, batch_size: 64, learning_rate: 0.003, fitted_accuracy: 0.995}
        split_b: {<<: *small, learning_rate: 0.01}
        checkpoints: {every: 10}
      smoke:
        data: {limit: 200}
        model: {name: small_cnn, width: 8, image_size: 8}
        seeds: 1
        split_a: &tiny {epochs: 6, batch_size: 32, learning_rate: 0.02}
        split_b: *tiny
        figures: {gallery_size: 2}
        checkpoints: {every: 3}
