# From the data as the user has it to rows that are ready to train on.


rule ingest:
    input:
        settings=paths.settings("ingest"),
    output:
        examples=paths.examples,
        inputs=paths.inputs,
        test_examples=paths.test_examples,
        test_inputs=paths.test_inputs,
        skipped=paths.skipped,
    log:
        paths.log("ingest"),
    conda:
        CONDA
    threads: launcher.cores
    resources:
        real_cores=lambda wildcards, threads: threads,
    params:
        python=launcher.python,
        script=SCRIPTS / "ingest.py",
    shell:
        "{params.python:q} {params.script:q} --settings {input.settings:q} --log {log:q}"
        " --examples {output.examples:q} --inputs {output.inputs:q}"
        " --test-examples {output.test_examples:q} --test-inputs {output.test_inputs:q}"
        " --skipped {output.skipped:q}"


rule pack:
    input:
        settings=paths.settings("pack"),
        inputs=paths.inputs,
        test_inputs=paths.test_inputs,
    output:
        packed=paths.packed,
        packed_array=paths.packed_array,
    log:
        paths.log("pack"),
    conda:
        CONDA
    threads: launcher.cores
    resources:
        real_cores=lambda wildcards, threads: threads,
    params:
        python=launcher.python,
        script=SCRIPTS / "pack.py",
    shell:
        "{params.python:q} {params.script:q} --settings {input.settings:q} --log {log:q}"
        " --threads {threads} --inputs {input.inputs:q} --test-inputs {input.test_inputs:q}"
        " --packed {output.packed:q}"


rule stratify:
    input:
        settings=paths.settings("stratify"),
        examples=paths.examples,
    output:
        assignments=paths.assignments,
        truth=paths.truth,
    log:
        paths.log("stratify"),
    conda:
        CONDA
    resources:
        real_cores=1,
    params:
        python=launcher.python,
        script=SCRIPTS / "stratify.py",
    shell:
        "{params.python:q} {params.script:q} --settings {input.settings:q} --log {log:q}"
        " --examples {input.examples:q} --assignments {output.assignments:q}"
        " --truth {output.truth:q}"
