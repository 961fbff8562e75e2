# From scores and neighbours to verdicts. None of these rules sees the truth.


rule find_neighbours:
    input:
        settings=paths.settings("find_neighbours"),
        packed=paths.packed,
        packed_array=paths.packed_array,
        assignments=paths.assignments,
        representations=plan.split_tables(SPLIT_A, "representations"),
    output:
        neighbours=paths.neighbours,
    log:
        paths.log("find_neighbours"),
    conda:
        CONDA
    threads: demands.threads("score")
    resources:
        **demands.resources("score"),
    params:
        python=launcher.python,
        script=SCRIPTS / "find_neighbours.py",
    shell:
        "{params.python:q} -Pm twotails.pipeline.warm {params.script:q}"
        " --settings {input.settings:q} --log {log:q}"
        " --packed {input.packed:q} --assignments {input.assignments:q}"
        " --representations {input.representations:q} --neighbours {output.neighbours:q}"


rule weigh_labels:
    input:
        settings=paths.settings("weigh_labels"),
        packed=paths.packed,
        packed_array=paths.packed_array,
        assignments=paths.assignments,
        scores=paths.scores,
        neighbours=paths.neighbours,
        representations=plan.split_tables(SPLIT_A, "representations"),
        held_out=plan.split_tables(SPLIT_A, "held_out"),
    output:
        posteriors=paths.posteriors,
        confusions=paths.confusions,
    log:
        paths.log("weigh_labels"),
    conda:
        CONDA
    threads: demands.threads("score")
    resources:
        **demands.resources("score"),
    params:
        python=launcher.python,
        script=SCRIPTS / "weigh_labels.py",
    shell:
        "{params.python:q} -Pm twotails.pipeline.warm {params.script:q}"
        " --settings {input.settings:q} --log {log:q}"
        " --packed {input.packed:q} --assignments {input.assignments:q} --scores {input.scores:q}"
        " --neighbours {input.neighbours:q} --representations {input.representations:q}"
        " --held-out {input.held_out:q} --posteriors {output.posteriors:q}"
        " --confusions {output.confusions:q}"


rule score_rarity:
    input:
        settings=paths.settings("score_rarity"),
        packed=paths.packed,
        packed_array=paths.packed_array,
        assignments=paths.assignments,
        neighbours=paths.neighbours,
        posteriors=paths.posteriors,
        representations=plan.split_tables(SPLIT_A, "representations"),
    output:
        rarity=paths.rarity,
    log:
        paths.log("score_rarity"),
    conda:
        CONDA
    threads: demands.threads("score")
    resources:
        **demands.resources("score"),
    params:
        python=launcher.python,
        script=SCRIPTS / "score_rarity.py",
    shell:
        "{params.python:q} -Pm twotails.pipeline.warm {params.script:q}"
        " --settings {input.settings:q} --log {log:q}"
        " --packed {input.packed:q} --assignments {input.assignments:q}"
        " --neighbours {input.neighbours:q} --posteriors {input.posteriors:q}"
        " --representations {input.representations:q} --rarity {output.rarity:q}"


rule diagnose:
    input:
        settings=paths.settings("diagnose"),
        assignments=paths.assignments,
        packed=paths.packed,
        duplicates=paths.duplicates,
        scores=paths.scores,
        vog=paths.vog,
        posteriors=paths.posteriors,
        rarity=paths.rarity,
    output:
        verdicts=paths.verdicts,
        conflicts=paths.conflicts,
    log:
        paths.log("diagnose"),
    localrule: True
    conda:
        CONDA
    resources:
        real_cores=1,
    params:
        python=launcher.python,
        script=SCRIPTS / "diagnose.py",
    shell:
        "{params.python:q} -Pm twotails.pipeline.warm {params.script:q}"
        " --settings {input.settings:q} --log {log:q}"
        " --assignments {input.assignments:q} --packed {input.packed:q}"
        " --duplicates {input.duplicates:q} --scores {input.scores:q} --vog {input.vog:q}"
        " --posteriors {input.posteriors:q} --rarity {input.rarity:q}"
        " --verdicts {output.verdicts:q} --conflicts {output.conflicts:q}"
