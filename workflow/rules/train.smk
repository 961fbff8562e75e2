# Training. Each job keeps its own state, so one that is stopped resumes from its last epoch.


# No rule takes this as an input: a new seed would then retrain the finished ones, and with
# `ancient` Snakemake overlooks the changes in every job after it. So it goes first by priority.
rule check_disk:
    input:
        unpack(plan.tables("packed", "assignments")),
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
        **stage("check_disk", others=plan.other_folders),
    shell:
        COMMAND


rule train_split_a:
    input:
        unpack(plan.tables("packed", "assignments")),
    output:
        **paths.of_run(SPLIT_A, "dynamics", "epochs", "checkpoints", "representations", "held_out"),
        weights=directory(paths.weights(SPLIT_A)),
    log:
        paths.log(SPLIT_A),
    conda:
        CONDA
    threads: demands.threads("split_a")
    resources:
        **demands.resources("split_a"),
    params:
        **stage("train_split_a", "seed", "half"),
    shell:
        COMMAND


rule finetune_split_b:
    input:
        unpack(plan.tables("packed", "assignments")),
        **paths.of_run(SPLIT_A, "checkpoints"),
        weights=paths.weights(SPLIT_A),
    output:
        **paths.of_run(SPLIT_B, "dynamics", "epochs"),
    log:
        paths.log(SPLIT_B),
    conda:
        CONDA
    threads: demands.threads("split_b")
    resources:
        **demands.resources("split_b"),
    params:
        **stage("finetune_split_b"),
    shell:
        COMMAND


rule train_augmented:
    input:
        unpack(plan.tables("packed", "assignments")),
    output:
        **paths.of_run(AUGMENTED, "epochs", "checkpoints", "rolling_vog"),
        **paths.of_run(AUGMENTED, "fitted", "test_predictions"),
        weights=directory(paths.weights(AUGMENTED)),
    log:
        paths.log(AUGMENTED),
    conda:
        CONDA
    threads: demands.threads("augmented")
    resources:
        **demands.resources("augmented"),
    params:
        **stage("train_augmented", "seed", "policy", told_as=plan.policy_stage),
    shell:
        COMMAND


rule retrain:
    input:
        unpack(plan.tables("packed", "assignments", "verdicts")),
    output:
        **paths.of_run(RETRAIN, "retrained"),
    log:
        paths.log(RETRAIN),
    conda:
        CONDA
    threads: demands.threads("retrain")
    resources:
        **demands.resources("retrain"),
    params:
        **stage("retrain", "seed"),
    shell:
        COMMAND


rule retrain_after_removal:
    input:
        unpack(plan.tables("packed", "assignments", "scores")),
    output:
        **paths.of_run(REMOVAL, "retrained"),
    log:
        paths.log(REMOVAL),
    conda:
        CONDA
    threads: demands.threads("retrain")
    resources:
        **demands.resources("retrain"),
    params:
        **stage("retrain_after_removal", "seed", told_as="retrain", count=lambda w: w.removed),
    shell:
        COMMAND
