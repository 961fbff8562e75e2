# The page in which the suspects are looked at and reviewed.


rule render_report:
    input:
        settings=paths.settings("render_report"),
        record=paths.record,
        examples=paths.examples,
        inputs=paths.inputs,
        skipped=paths.skipped,
        assignments=paths.assignments,
        split_a=plan.split_tables(SPLIT_A, "dynamics"),
        split_b=plan.split_tables(SPLIT_B, "dynamics"),
        neighbours=paths.neighbours,
        posteriors=paths.posteriors,
        confusions=paths.confusions,
        conflicts=paths.conflicts,
        verdicts=paths.verdicts,
        proof=paths.table("proof"),
        figures=paths.figures,
    output:
        page=report(paths.report, category="{experiment}", subcategory="Findings"),
    log:
        paths.log("render_report"),
    localrule: True
    conda:
        CONDA
    resources:
        real_cores=1,
    params:
        python=launcher.python,
        script=SCRIPTS / "render_report.py",
    shell:
        "{params.python:q} -Pm twotails.pipeline.warm {params.script:q}"
        " --settings {input.settings:q} --log {log:q}"
        " --record {input.record:q} --examples {input.examples:q} --inputs {input.inputs:q}"
        " --skipped {input.skipped:q} --assignments {input.assignments:q}"
        " --split-a {input.split_a:q} --split-b {input.split_b:q}"
        " --neighbours {input.neighbours:q} --posteriors {input.posteriors:q}"
        " --confusions {input.confusions:q} --conflicts {input.conflicts:q}"
        " --verdicts {input.verdicts:q} --figures {input.figures:q} --page {output.page:q}"
        " --proof {input.proof:q}"
