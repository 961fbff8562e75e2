# From the data as the user has it to rows that are ready to train on.


rule download_data:
    input:
        settings=paths.settings("download_data"),
    output:
        done=temp(touch(paths.data_at_hand)),
    log:
        paths.log("download_data"),
    localrule: True
    conda:
        CONDA
    resources:
        real_cores=1,
    params:
        python=launcher.python,
        script=SCRIPTS / "download_data.py",
        source="make_up" if plan.config.makes_up_data else "download",
    shell:
        "{params.python:q} -Pm twotails.pipeline.warm {params.script:q}"
        " --settings {input.settings:q} --log {log:q}"
        " --source {params.source}"


rule ingest:
    input:
        settings=paths.settings("ingest"),
        downloaded=plan.downloaded,
    output:
        examples=paths.examples,
        inputs=paths.inputs,
        test_examples=paths.test_examples,
        test_inputs=paths.test_inputs,
        skipped=paths.skipped,
        linked_files=paths.linked_files,
    log:
        paths.log("ingest"),
    conda:
        CONDA
    threads: demands.threads("read")
    resources:
        **demands.resources("read"),
    params:
        python=launcher.python,
        script=SCRIPTS / "ingest.py",
    shell:
        "{params.python:q} -Pm twotails.pipeline.warm {params.script:q}"
        " --settings {input.settings:q} --log {log:q}"
        " --examples {output.examples:q} --inputs {output.inputs:q}"
        " --test-examples {output.test_examples:q} --test-inputs {output.test_inputs:q}"
        " --skipped {output.skipped:q} --linked-files {output.linked_files:q}"


rule describe_data:
    input:
        settings=paths.settings("describe_data"),
        examples=paths.examples,
        test_inputs=paths.test_inputs,
        skipped=paths.skipped,
    output:
        description=paths.description,
    log:
        paths.log("describe_data"),
    priority: 50
    localrule: True
    conda:
        CONDA
    resources:
        real_cores=1,
    params:
        python=launcher.python,
        script=SCRIPTS / "describe_data.py",
    shell:
        "{params.python:q} -Pm twotails.pipeline.warm {params.script:q}"
        " --settings {input.settings:q} --log {log:q}"
        " --examples {input.examples:q} --test-inputs {input.test_inputs:q}"
        " --skipped {input.skipped:q} --description {output.description:q}"


rule pack:
    input:
        settings=paths.settings("pack"),
        inputs=paths.inputs,
        test_inputs=paths.test_inputs,
        model=plan.model_at_hand,
        features=plan.embeddings("features"),
        test_features=plan.embeddings("test_features"),
    output:
        packed=paths.packed,
        packed_array=paths.packed_array,
    log:
        paths.log("pack"),
    conda:
        CONDA
    threads: demands.threads("read")
    resources:
        **demands.resources("read"),
    params:
        python=launcher.python,
        script=SCRIPTS / "pack.py",
    shell:
        "{params.python:q} -Pm twotails.pipeline.warm {params.script:q}"
        " --settings {input.settings:q} --log {log:q}"
        " --threads {threads} --inputs {input.inputs:q} --test-inputs {input.test_inputs:q}"
        " --features {input.features:q} --test-features {input.test_features:q}"
        " --packed {output.packed:q}"


rule find_duplicates:
    input:
        settings=paths.settings("find_duplicates"),
        inputs=paths.inputs,
        packed=paths.packed,
        packed_array=paths.packed_array,
    output:
        duplicates=paths.duplicates,
    log:
        paths.log("find_duplicates"),
    conda:
        CONDA
    threads: demands.threads("score")
    resources:
        **demands.resources("score"),
    params:
        python=launcher.python,
        script=SCRIPTS / "find_duplicates.py",
    shell:
        "{params.python:q} -Pm twotails.pipeline.warm {params.script:q}"
        " --settings {input.settings:q} --log {log:q}"
        " --inputs {input.inputs:q} --packed {input.packed:q} --duplicates {output.duplicates:q}"


rule stratify:
    input:
        settings=paths.settings("stratify"),
        examples=paths.examples,
        duplicates=paths.duplicates,
        cscores=plan.cscores_to_plant_by,
    output:
        assignments=paths.assignments,
        truth=paths.truth,
    log:
        paths.log("stratify"),
    localrule: True
    conda:
        CONDA
    resources:
        real_cores=1,
    params:
        python=launcher.python,
        script=SCRIPTS / "stratify.py",
    shell:
        "{params.python:q} -Pm twotails.pipeline.warm {params.script:q}"
        " --settings {input.settings:q} --log {log:q}"
        " --examples {input.examples:q} --duplicates {input.duplicates:q}"
        " --cscores {input.cscores:q} --assignments {output.assignments:q} --truth {output.truth:q}"
