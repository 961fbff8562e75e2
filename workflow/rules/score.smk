# Scores, from what training recorded. None of these rules sees the truth.


rule score_vog:
    input:
        settings=paths.settings("score_vog"),
        packed=paths.packed,
        packed_array=paths.packed_array,
        assignments=paths.assignments,
        checkpoints=paths.run_table("{run}", "checkpoints"),
        weights=paths.weights("{run}"),
        rolling_vog=plan.rolling_vog,
    output:
        raw_vog=paths.raw_vog("{run}", "{target}", "{shard}"),
    log:
        paths.log("score_vog/{run}/{target}-{shard}"),
    conda:
        CONDA
    threads: demands.threads("vog")
    resources:
        **demands.resources("vog"),
    params:
        python=launcher.python,
        script=SCRIPTS / "score_vog.py",
    shell:
        "{params.python:q} -Pm twotails.pipeline.warm {params.script:q}"
        " --settings {input.settings:q} --log {log:q}"
        " --target {wildcards.target} --shard {wildcards.shard} --packed {input.packed:q}"
        " --assignments {input.assignments:q} --checkpoints {input.checkpoints:q}"
        " --rolling-vog {input.rolling_vog:q} --raw-vog {output.raw_vog:q}"


rule rank_vog:
    input:
        settings=paths.settings("rank_vog"),
        assignments=paths.assignments,
        raw_vog=plan.raw_vog,
    output:
        vog=paths.vog,
    log:
        paths.log("rank_vog"),
    localrule: True
    conda:
        CONDA
    resources:
        real_cores=1,
    params:
        python=launcher.python,
        script=SCRIPTS / "rank_vog.py",
    shell:
        "{params.python:q} -Pm twotails.pipeline.warm {params.script:q}"
        " --settings {input.settings:q} --log {log:q}"
        " --assignments {input.assignments:q} --raw-vog {input.raw_vog:q} --vog {output.vog:q}"


rule score_dynamics:
    input:
        settings=paths.settings("score_dynamics"),
        assignments=paths.assignments,
        split_a=plan.split_tables(SPLIT_A, "dynamics"),
        split_b=plan.split_tables(SPLIT_B, "dynamics"),
    output:
        scores=paths.scores,
    log:
        paths.log("score_dynamics"),
    localrule: True
    conda:
        CONDA
    resources:
        real_cores=1,
    params:
        python=launcher.python,
        script=SCRIPTS / "score_dynamics.py",
    shell:
        "{params.python:q} -Pm twotails.pipeline.warm {params.script:q}"
        " --settings {input.settings:q} --log {log:q}"
        " --assignments {input.assignments:q} --split-a {input.split_a:q}"
        " --split-b {input.split_b:q} --scores {output.scores:q}"
