# Second-split forgetting: CIFAR-100 superclasses, whose five subgroups get very unequal sizes.
study: {name: rare}
experiments:
  - name: rare-flips
    repeats: 10 # each deals the sizes to the subgroups anew
    data:
      name: cifar100
      label_column: coarse_label
      subgroup_column: fine_label
      subgroup_sizes: [500, 250, 125, 62, 31]
    stratify: {kind: flips, flip_share: 0.1}
    model: {name: paper_resnet9}
    seeds: 5
    split_a: &published {epochs: 100, batch_size: 512, learning_rate: 0.1, fitted_accuracy: 1.0}
    split_b: {<<: *published, learning_rate: 0.05}
    checkpoints: {every: 5}
    scales:
      cpu:
        repeats: 4
        data: {seed: 200}
        stratify: {seed: 200}
        model: {name: small_cnn, width: 24, image_size: 16}
        seeds: [200]
        split_a: &small
          {epochs: 30, batch_size: 64, learning_rate: 0.01, fitted_accuracy: 0.99, stop_after_fitted: 2}
        split_b: *small
        checkpoints: {every: 15}
      smoke:
        repeats: 2
        data: {subgroup_sizes: [6, 4, 2], limit: 240}
        model: {name: small_cnn, width: 8, image_size: 8}
        seeds: 1
        split_a: &tiny {epochs: 6, batch_size: 32, learning_rate: 0.02}
        split_b: *tiny
        figures: {gallery_size: 2}
        checkpoints: {every: 3}
