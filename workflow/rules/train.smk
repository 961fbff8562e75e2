# Training. Each job keeps its own state, so one that is stopped resumes from its last epoch.


# No rule takes this as an input: a new seed would then retrain the finished ones, and with
# `ancient` Snakemake overlooks the changes in every job after it. So it goes first by priority.
rule check_disk:
    input:
        settings=paths.settings("check_disk"),
        packed=paths.packed,
        packed_array=paths.packed_array,
        assignments=paths.assignments,
    output:
        forecast=paths.disk,
    log:
        paths.log("check_disk"),
    priority: 50
    localrule: True
    conda:
        CONDA
    resources:
        real_cores=1,
    params:
        python=launcher.python,
        script=SCRIPTS / "check_disk.py",
        others=plan.other_folders,
    shell:
        "{params.python:q} -Pm twotails.pipeline.warm {params.script:q}"
        " --settings {input.settings:q} --log {log:q}"
        " --packed {input.packed:q} --assignments {input.assignments:q}"
        " --forecast {output.forecast:q}"
        " --others {params.others:q}"


rule train_split_a:
    input:
        settings=paths.settings("train_split_a"),
        packed=paths.packed,
        packed_array=paths.packed_array,
        assignments=paths.assignments,
    output:
        dynamics=paths.run_table(SPLIT_A, "dynamics"),
        epochs=paths.run_table(SPLIT_A, "epochs"),
        checkpoints=paths.run_table(SPLIT_A, "checkpoints"),
        representations=paths.run_table(SPLIT_A, "representations"),
        held_out=paths.run_table(SPLIT_A, "held_out"),
        weights=directory(paths.weights(SPLIT_A)),
    log:
        paths.log(SPLIT_A),
    conda:
        CONDA
    threads: demands.threads("split_a")
    resources:
        **demands.resources("split_a"),
    params:
        python=launcher.python,
        script=SCRIPTS / "train_split_a.py",
    shell:
        "{params.python:q} -Pm twotails.pipeline.warm {params.script:q}"
        " --settings {input.settings:q} --log {log:q}"
        " --seed {wildcards.seed} --half {wildcards.half} --packed {input.packed:q}"
        " --assignments {input.assignments:q} --dynamics {output.dynamics:q}"
        " --epochs {output.epochs:q} --checkpoints {output.checkpoints:q}"
        " --representations {output.representations:q} --held-out {output.held_out:q}"


rule finetune_split_b:
    input:
        settings=paths.settings("finetune_split_b"),
        packed=paths.packed,
        packed_array=paths.packed_array,
        assignments=paths.assignments,
        checkpoints=paths.run_table(SPLIT_A, "checkpoints"),
        weights=paths.weights(SPLIT_A),
    output:
        dynamics=paths.run_table(SPLIT_B, "dynamics"),
        epochs=paths.run_table(SPLIT_B, "epochs"),
    log:
        paths.log(SPLIT_B),
    conda:
        CONDA
    threads: demands.threads("split_b")
    resources:
        **demands.resources("split_b"),
    params:
        python=launcher.python,
        script=SCRIPTS / "finetune_split_b.py",
    shell:
        "{params.python:q} -Pm twotails.pipeline.warm {params.script:q}"
        " --settings {input.settings:q} --log {log:q}"
        " --packed {input.packed:q} --assignments {input.assignments:q}"
        " --checkpoints {input.checkpoints:q} --dynamics {output.dynamics:q}"
        " --epochs {output.epochs:q}"


rule train_augmented:
    input:
        settings=plan.policy_settings,
        packed=paths.packed,
        packed_array=paths.packed_array,
        assignments=paths.assignments,
    output:
        epochs=paths.run_table(AUGMENTED, "epochs"),
        checkpoints=paths.run_table(AUGMENTED, "checkpoints"),
        rolling_vog=paths.run_table(AUGMENTED, "rolling_vog"),
        test_predictions=paths.run_table(AUGMENTED, "test_predictions"),
        weights=directory(paths.weights(AUGMENTED)),
    log:
        paths.log(AUGMENTED),
    conda:
        CONDA
    threads: demands.threads("augmented")
    resources:
        **demands.resources("augmented"),
    params:
        python=launcher.python,
        script=SCRIPTS / "train_augmented.py",
    shell:
        "{params.python:q} -Pm twotails.pipeline.warm {params.script:q}"
        " --settings {input.settings:q} --log {log:q}"
        " --seed {wildcards.seed} --policy {wildcards.policy} --packed {input.packed:q}"
        " --assignments {input.assignments:q} --epochs {output.epochs:q}"
        " --checkpoints {output.checkpoints:q} --rolling-vog {output.rolling_vog:q}"
        " --test-predictions {output.test_predictions:q}"


rule retrain:
    input:
        settings=paths.settings("retrain"),
        packed=paths.packed,
        packed_array=paths.packed_array,
        assignments=paths.assignments,
        verdicts=paths.verdicts,
    output:
        retrained=paths.run_table(RETRAIN, "retrained"),
    log:
        paths.log(RETRAIN),
    conda:
        CONDA
    threads: demands.threads("retrain")
    resources:
        **demands.resources("retrain"),
    params:
        python=launcher.python,
        script=SCRIPTS / "retrain.py",
    shell:
        "{params.python:q} -Pm twotails.pipeline.warm {params.script:q}"
        " --settings {input.settings:q} --log {log:q}"
        " --seed {wildcards.seed} --packed {input.packed:q} --assignments {input.assignments:q}"
        " --verdicts {input.verdicts:q} --retrained {output.retrained:q}"


rule retrain_after_removal:
    input:
        settings=paths.settings("retrain"),
        packed=paths.packed,
        packed_array=paths.packed_array,
        assignments=paths.assignments,
        scores=paths.scores,
    output:
        retrained=paths.run_table(REMOVAL, "retrained"),
    log:
        paths.log(REMOVAL),
    conda:
        CONDA
    threads: demands.threads("retrain")
    resources:
        **demands.resources("retrain"),
    params:
        python=launcher.python,
        script=SCRIPTS / "retrain_after_removal.py",
    shell:
        "{params.python:q} -Pm twotails.pipeline.warm {params.script:q}"
        " --settings {input.settings:q} --log {log:q}"
        " --seed {wildcards.seed} --count {wildcards.removed} --packed {input.packed:q}"
        " --assignments {input.assignments:q} --scores {input.scores:q}"
        " --retrained {output.retrained:q}"
