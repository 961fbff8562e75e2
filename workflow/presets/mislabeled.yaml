# Second-split forgetting: flipped labels are learnt late and forgotten early.
study: {name: mislabeled}
experiments:
  - &cifar10
    name: mislabeled-cifar10
    data: {name: cifar10}
    stratify: {kind: flips, flip_share: 0.1}
    model: {name: paper_resnet9}
    seeds: 5
    split_a: &published {epochs: 100, batch_size: 512, learning_rate: 0.1, fitted_accuracy: 1.0}
    split_b: *published
    checkpoints: {every: 5}
    vog: {both_targets: true}
    scales:
      cpu: &cpu
        repeats: 3
        data: {limit: 16000, seed: 200}
        stratify: {seed: 200}
        model: {name: small_cnn, width: 24, image_size: 16}
        seeds: [200]
        split_a: &small
          {epochs: 30, batch_size: 64, learning_rate: 0.01, fitted_accuracy: 0.99, stop_after_fitted: 2}
        split_b: {<<: *small, learning_rate: 0.03}
        checkpoints: {every: 5}
      smoke: &smoke
        data: {limit: 200}
        model: {name: small_cnn, width: 8, image_size: 8}
        seeds: 1
        split_a: &tiny {epochs: 6, batch_size: 32, learning_rate: 0.02}
        split_b: *tiny
        figures: {gallery_size: 2}
        checkpoints: {every: 3}
  - <<: *cifar10
    name: mislabeled-mnist
    data: {name: mnist}
    scales:
      cpu: {<<: *cpu, data: {limit: 6000, seed: 200}}
      smoke: *smoke
