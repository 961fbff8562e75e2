# Scores, from what training recorded. None of these rules sees the truth.


rule score_vog:
    input:
        unpack(vog_plan.inputs),
    output:
        raw_vog=vog_plan.outputs,
    log:
        vog_plan.log,
    conda:
        CONDA
    threads: demands.threads("vog")
    resources:
        **demands.resources("vog"),
    params:
        **stage("score_vog", "target", "shard"),
    shell:
        COMMAND


rule rank_vog:
    input:
        unpack(plan.tables("assignments", raw_vog=plan.raw_vog)),
    output:
        **paths.named("vog"),
    log:
        paths.log("rank_vog"),
    localrule: True
    conda:
        CONDA
    resources:
        real_cores=1,
    params:
        **stage("rank_vog"),
    shell:
        COMMAND


rule score_dynamics:
    input:
        unpack(plan.tables("assignments", "split_a", "split_b")),
    output:
        **paths.named("scores"),
    log:
        paths.log("score_dynamics"),
    localrule: True
    conda:
        CONDA
    resources:
        real_cores=1,
    params:
        **stage("score_dynamics"),
    shell:
        COMMAND
