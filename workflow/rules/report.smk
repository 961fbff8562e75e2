# Measurements against the truth, figures, tables and the record of the run.


rule evaluate:
    input:
        settings=paths.settings("evaluate"),
        truth=paths.truth,
        assignments=paths.assignments,
        scores=paths.scores,
        vog=paths.vog,
        verdicts=paths.verdicts,
    output:
        detection=paths.table("detection"),
        verdict_counts=paths.table("verdict_counts"),
    log:
        paths.log("evaluate"),
    localrule: True
    conda:
        CONDA
    resources:
        real_cores=1,
    params:
        python=launcher.python,
        script=SCRIPTS / "evaluate.py",
    shell:
        "{params.python:q} -Pm twotails.pipeline.warm {params.script:q}"
        " --settings {input.settings:q} --log {log:q}"
        " --truth {input.truth:q} --assignments {input.assignments:q} --scores {input.scores:q}"
        " --vog {input.vog:q} --verdicts {input.verdicts:q} --detection {output.detection:q}"
        " --verdict-counts {output.verdict_counts:q}"


rule compare_policies:
    input:
        settings=paths.settings("compare_policies"),
        truth=paths.truth,
        test_examples=paths.test_examples,
        assignments=paths.assignments,
        vog=paths.vog,
        test_predictions=plan.test_predictions,
    output:
        accuracy=paths.table("accuracy"),
        separation=paths.table("separation"),
    log:
        paths.log("compare_policies"),
    localrule: True
    conda:
        CONDA
    resources:
        real_cores=1,
    params:
        python=launcher.python,
        script=SCRIPTS / "compare_policies.py",
    shell:
        "{params.python:q} -Pm twotails.pipeline.warm {params.script:q}"
        " --settings {input.settings:q} --log {log:q}"
        " --truth {input.truth:q} --test-examples {input.test_examples:q}"
        " --assignments {input.assignments:q} --vog {input.vog:q}"
        " --test-predictions {input.test_predictions:q} --accuracy {output.accuracy:q}"
        " --separation {output.separation:q}"


rule measure_proof:
    input:
        settings=paths.settings("measure_proof"),
        test_examples=paths.test_examples,
        retrained=plan.retrained,
    output:
        proof=paths.table("proof"),
    log:
        paths.log("measure_proof"),
    localrule: True
    conda:
        CONDA
    resources:
        real_cores=1,
    params:
        python=launcher.python,
        script=SCRIPTS / "measure_proof.py",
    shell:
        "{params.python:q} -Pm twotails.pipeline.warm {params.script:q}"
        " --settings {input.settings:q} --log {log:q}"
        " --test-examples {input.test_examples:q} --retrained {input.retrained:q}"
        " --proof {output.proof:q}"


rule draw_figures:
    input:
        settings=paths.settings("draw_figures"),
        truth=paths.truth,
        inputs=paths.inputs,
        assignments=paths.assignments,
        vog=paths.vog,
        verdicts=paths.verdicts,
    output:
        figures=report(
            directory(paths.figures),
            patterns=["{figure}.png", "{figure}.pdf", "{figure}.svg"],
            category="{experiment}",
            subcategory="Figures",
        ),
    log:
        paths.log("draw_figures"),
    localrule: True
    conda:
        CONDA
    resources:
        real_cores=1,
    params:
        python=launcher.python,
        script=SCRIPTS / "draw_figures.py",
    shell:
        "{params.python:q} -Pm twotails.pipeline.warm {params.script:q}"
        " --settings {input.settings:q} --log {log:q}"
        " --truth {input.truth:q} --inputs {input.inputs:q} --assignments {input.assignments:q}"
        " --vog {input.vog:q} --verdicts {input.verdicts:q} --figures {output.figures:q}"


rule render_tables:
    input:
        settings=paths.settings("render_tables"),
        examples=paths.examples,
        skipped=paths.skipped,
        verdicts=paths.verdicts,
        confusions=paths.confusions,
        conflicts=paths.conflicts,
        detection=paths.table("detection"),
        verdict_counts=paths.table("verdict_counts"),
        accuracy=paths.table("accuracy"),
        separation=paths.table("separation"),
        proof=paths.table("proof"),
        self_check=plan.self_check_counts,
    output:
        summary=report(paths.summary, category="{experiment}", subcategory="Findings"),
        rendered=[paths.table(name, suffix) for name in TABLES for suffix in ("md", "tex")],
    log:
        paths.log("render_tables"),
    localrule: True
    conda:
        CONDA
    resources:
        real_cores=1,
    params:
        python=launcher.python,
        script=SCRIPTS / "render_tables.py",
    shell:
        "{params.python:q} -Pm twotails.pipeline.warm {params.script:q}"
        " --settings {input.settings:q} --log {log:q}"
        " --examples {input.examples:q} --skipped {input.skipped:q} --verdicts {input.verdicts:q}"
        " --confusions {input.confusions:q} --conflicts {input.conflicts:q}"
        " --detection {input.detection:q} --verdict-counts {input.verdict_counts:q}"
        " --accuracy {input.accuracy:q} --separation {input.separation:q}"
        " --self-check {input.self_check:q} --summary {output.summary:q}"
        " --proof {input.proof:q}"


rule record_run:
    input:
        settings=paths.settings("record_run"),
        inputs=paths.inputs,
        assignments=paths.assignments,
        verdicts=paths.verdicts,
    output:
        record=paths.record,
    log:
        paths.log("record_run"),
    localrule: True
    conda:
        CONDA
    resources:
        real_cores=1,
    params:
        python=launcher.python,
        script=SCRIPTS / "record_run.py",
        config=plan.all_settings,
        training_threads=lambda wildcards, threads: demands.threads("split_a")(wildcards),
    shell:
        "{params.python:q} -Pm twotails.pipeline.warm {params.script:q}"
        " --settings {input.settings:q} --log {log:q}"
        " --config {params.config:q} --threads {params.training_threads}"
        " --inputs {input.inputs:q} --assignments {input.assignments:q}"
        " --record {output.record:q}"
