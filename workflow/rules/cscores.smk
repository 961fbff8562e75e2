# Consistency scores for data that comes without them. These rules precede any planted noise.


rule train_subsets:
    input:
        unpack(plan.tables("packed", "examples", "duplicates")),
    output:
        hits=paths.run_table(SUBSETS, "subset_hits"),
    log:
        paths.log(SUBSETS),
    conda:
        CONDA
    threads: demands.threads("cscores")
    resources:
        **demands.resources("cscores"),
    params:
        **stage("train_subsets", "round"),
    shell:
        COMMAND


rule estimate_cscores:
    input:
        unpack(plan.tables("examples", hits=plan.subset_hits)),
    output:
        **paths.named("cscores"),
    log:
        paths.log("estimate_cscores"),
    localrule: True
    conda:
        CONDA
    resources:
        real_cores=1,
    params:
        **stage("estimate_cscores"),
    shell:
        COMMAND
