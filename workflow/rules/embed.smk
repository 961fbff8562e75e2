# Pretrained models: fetching them, and embedding with them.


rule download_model:
    input:
        settings=paths.settings("download_model"),
        inputs=paths.inputs,
    output:
        done=touch(paths.model_at_hand),
    log:
        paths.log("download_model"),
    localrule: True
    conda:
        CONDA
    resources:
        real_cores=1,
        # Not a param, or moving to a cluster would run everything again.
        fetch=lambda wildcards: "now" if launcher.is_cluster() else "on_use",
    params:
        python=launcher.python,
        script=SCRIPTS / "download_model.py",
    shell:
        "{params.python:q} -Pm twotails.pipeline.warm {params.script:q}"
        " --settings {input.settings:q} --log {log:q}"
        " --when {resources.fetch} --inputs {input.inputs:q}"


rule embed_shard:
    input:
        settings=paths.settings("embed_shard"),
        inputs=paths.inputs,
        test_inputs=paths.test_inputs,
        model=paths.model_at_hand,
    output:
        features=temp(paths.feature_shard("features", "{shard}")),
        test_features=temp(paths.feature_shard("test_features", "{shard}")),
    log:
        paths.log("embed/shard-{shard}"),
    conda:
        CONDA
    threads: demands.threads("embed")
    resources:
        **demands.resources("embed"),
    params:
        python=launcher.python,
        script=SCRIPTS / "embed_shard.py",
        cache_dir=plan.config.cache_folder,
    shell:
        "{params.python:q} -Pm twotails.pipeline.warm {params.script:q}"
        " --settings {input.settings:q} --log {log:q}"
        " --shard {wildcards.shard} --threads {threads} --cache-dir {params.cache_dir:q}"
        " --inputs {input.inputs:q} --test-inputs {input.test_inputs:q}"
        " --features {output.features:q} --test-features {output.test_features:q}"


rule embed:
    input:
        settings=paths.settings("embed"),
        inputs=paths.inputs,
        test_inputs=paths.test_inputs,
        model=paths.model_at_hand,
        shards=plan.feature_shards("features"),
        test_shards=plan.feature_shards("test_features"),
    output:
        features=paths.features,
        test_features=paths.test_features,
    log:
        paths.log("embed"),
    conda:
        CONDA
    threads: demands.threads("embed")
    resources:
        **demands.resources("embed"),
    params:
        python=launcher.python,
        script=SCRIPTS / "embed.py",
        cache_dir=plan.config.cache_folder,
    shell:
        "{params.python:q} -Pm twotails.pipeline.warm {params.script:q}"
        " --settings {input.settings:q} --log {log:q}"
        " --threads {threads} --cache-dir {params.cache_dir:q} --inputs {input.inputs:q}"
        " --test-inputs {input.test_inputs:q} --features {output.features:q}"
        " --test-features {output.test_features:q} --shards {input.shards:q}"
        " --test-shards {input.test_shards:q}"
