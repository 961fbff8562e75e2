# Consistency scores for data that comes without them. These rules precede any planted noise.


rule train_subsets:
    input:
        settings=paths.settings("train_subsets"),
        packed=paths.packed,
        packed_array=paths.packed_array,
        examples=paths.examples,
        duplicates=paths.duplicates,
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
        python=launcher.python,
        script=SCRIPTS / "train_subsets.py",
    shell:
        "{params.python:q} -Pm twotails.pipeline.warm {params.script:q}"
        " --settings {input.settings:q} --log {log:q}"
        " --round {wildcards.round} --packed {input.packed:q} --examples {input.examples:q}"
        " --duplicates {input.duplicates:q} --hits {output.hits:q}"


rule estimate_cscores:
    input:
        settings=paths.settings("estimate_cscores"),
        examples=paths.examples,
        hits=plan.subset_hits,
    output:
        cscores=paths.cscores,
    log:
        paths.log("estimate_cscores"),
    localrule: True
    conda:
        CONDA
    resources:
        real_cores=1,
    params:
        python=launcher.python,
        script=SCRIPTS / "estimate_cscores.py",
    shell:
        "{params.python:q} -Pm twotails.pipeline.warm {params.script:q}"
        " --settings {input.settings:q} --log {log:q}"
        " --examples {input.examples:q} --hits {input.hits:q} --cscores {output.cscores:q}"
