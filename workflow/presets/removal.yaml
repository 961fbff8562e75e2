# Second-split forgetting: test accuracy without the earliest forgotten or the latest learnt.
study: {name: removal}
experiments:
  - &clean
    name: removal-clean
    data: {name: cifar10}
    model: {name: paper_resnet9}
    seeds: 1
    split_a: &published {epochs: 100, batch_size: 512, learning_rate: 0.1, fitted_accuracy: 1.0}
    split_b: *published
    checkpoints: {every: 5}
    retrain:
      like_split_a: true
      seeds: 5
      removal_counts: [50, 100, 200, 400, 800, 1600, 3200, 6400, 12800]
    scales:
      cpu: &cpu
        # Hard examples only pay where the easy ones are in surplus, as so few of CIFAR's are not.
        data: {name: mnist, limit: 10000, seed: 200}
        model: {name: small_cnn, width: 24, image_size: 16}
        seeds: [200, 201]
        split_a: &small
          {epochs: 30, batch_size: 64, learning_rate: 0.01, fitted_accuracy: 0.998, stop_after_fitted: 1}
        split_b: *small
        checkpoints: {every: 15}
        retrain: {seeds: 3, removal_counts: [250, 500]}
      smoke: &smoke
        data: {limit: 200}
        model: {name: small_cnn, width: 8, image_size: 8}
        split_a: &tiny {epochs: 6, batch_size: 32, learning_rate: 0.02}
        split_b: *tiny
        figures: {gallery_size: 2}
        checkpoints: {every: 3}
        retrain: {seeds: 2, removal_counts: [20]}
  - <<: *clean
    name: removal-flips
    stratify: {kind: flips, flip_share: 0.1}
    scales:
      cpu:
        <<: *cpu
        data: {limit: 10000, seed: 200}
        stratify: {seed: 200}
        split_a: &quick {<<: *small, fitted_accuracy: 0.99}
        split_b: *quick
        retrain: {removal_counts: [250, 500]}
      smoke: *smoke
