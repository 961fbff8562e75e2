# Second-split forgetting: CIFAR-100 superclasses, whose five subgroups get very unequal sizes.
study: {name: rare}
experiments:
  - &plain
    name: rare-as-published
    repeats: 5 # each deals the sizes to the subgroups anew
    data:
      name: cifar100
      label_column: coarse_label
      subgroup_column: fine_label
      subgroup_sizes: [500, 250, 125, 64, 32]
    model: {name: resnet9}
    seeds: 1
    split_a: &published {epochs: 100, batch_size: 512, learning_rate: 0.1, fitted_accuracy: 1.0}
    split_b: *published
    checkpoints: {every: 5}
    scales:
      cpu: &cpu
        repeats: 0
        data: {subgroup_sizes: [125, 62, 31, 16, 8]}
        model: {name: small_cnn, width: 16}
        seeds: 1
        split_a: &small {epochs: 40, batch_size: 64, learning_rate: 0.003, fitted_accuracy: 0.995}
        split_b: *small
      smoke: &smoke
        repeats: 0
        data: {subgroup_sizes: [6, 4, 2], limit: 240}
        model: {name: small_cnn, width: 8, image_size: 8}
        seeds: 1
        split_a: &tiny {epochs: 6, batch_size: 32, learning_rate: 0.02}
        split_b: *tiny
        figures: {gallery_size: 2}
        checkpoints: {every: 3}

  # "Forgotten late" needs something to be later than. The smaller scales run only this one.
  - <<: *plain
    name: rare-flips
    stratify: {kind: flips, flip_share: 0.05}
    scales:
      cpu: {<<: *cpu, repeats: 3}
      smoke: {<<: *smoke, repeats: 2}
