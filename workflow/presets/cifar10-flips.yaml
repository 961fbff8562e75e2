# Every score against 10% planted flips, on the first 10,000 CIFAR-10 images, from scratch.
# Put CIFAR-10 as Hugging Face Parquet in data/cifar10, or link it there.
experiments:
  - name: cifar10-flips
    data:
      path: data/cifar10
      label_column: label
      first: 10000
    stratify:
      kind: flips
      flip_share: 0.1
    model:
      name: small_cnn
    seeds: 1
    checkpoints:
      every: 2
    vog:
      both_targets: true
