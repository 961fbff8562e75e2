# Second-split forgetting: the sentences that a fine-tuned BERT forgets first.
# The slides give no settings for text, so `paper` takes the usual ones for BERT.
study: {name: sst2}
experiments:
  - &published
    name: sst2-as-published
    data: {name: sst2}
    model: {name: finetune, backbone: google-bert/bert-base-uncased, max_tokens: 64}
    seeds: 5
    split_a: &phase {epochs: 10, learning_rate: 2.0e-5, fitted_accuracy: 1.0, stop_after_fitted: 2}
    split_b: *phase
    checkpoints: {every: 5}
    scales:
      cpu: &cpu
        repeats: 0
        data: {limit: 12000, seed: 200}
        model: {backbone: google/bert_uncased_L-2_H-128_A-2} # BERT-Tiny
        seeds: [200]
        split_a: &small
          {epochs: 10, batch_size: 64, learning_rate: 0.001, fitted_accuracy: 0.98, stop_after_fitted: 1}
        split_b: *small
        checkpoints: {every: 3}
      smoke: &smoke
        repeats: 0
        data: {limit: 48}
        model: {backbone: sentence-transformers/all-MiniLM-L6-v2, max_tokens: 12}
        seeds: 1
        split_a: &tiny {epochs: 2, learning_rate: 2.0e-4, min_batches: 2}
        split_b: *tiny
        figures: {gallery_size: 2}

  # Which of SST-2's own labels are wrong is not known, so the claim is tested on planted ones.
  # The smaller scales run only this experiment.
  - <<: *published
    name: sst2-flips
    stratify: {kind: flips, flip_share: 0.1}
    scales:
      cpu: {<<: *cpu, repeats: 3, stratify: {seed: 200}}
      smoke: {<<: *smoke, repeats: 1}
