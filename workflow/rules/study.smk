# What a study makes of its experiments.


use rule write_settings as write_study_settings with:
    output:
        settings=study.paths.settings("{stage}"),
    log:
        study.paths.log("write_settings/{stage}"),
    params:
        settings=study.settings,


rule simulate_linear:
    input:
        settings=study.paths.settings("simulate_linear"),
    output:
        simulation=study.paths.simulation,
    log:
        study.paths.log("simulate_linear"),
    localrule: True
    conda:
        CONDA
    resources:
        real_cores=1,
    params:
        python=launcher.python,
        script=SCRIPTS / "simulate_linear.py",
    shell:
        "{params.python:q} -Pm twotails.pipeline.warm {params.script:q}"
        " --settings {input.settings:q} --log {log:q}"
        " --simulation {output.simulation:q}"


rule conclude_study:
    input:
        settings=study.paths.settings("conclude_study"),
        evidence=study.evidence,
        simulation=study.simulation,
    output:
        tables=directory(study.paths.tables),
        figures=report(
            directory(study.paths.figures),
            patterns=["{figure}.png", "{figure}.pdf", "{figure}.svg"],
            category="{study}",
            subcategory="Figures",
        ),
    log:
        study.paths.log("conclude_study"),
    localrule: True
    conda:
        CONDA
    resources:
        real_cores=1,
    params:
        python=launcher.python,
        script=SCRIPTS / "conclude_study.py",
    shell:
        "{params.python:q} -Pm twotails.pipeline.warm {params.script:q}"
        " --settings {input.settings:q} --log {log:q}"
        " --simulation {input.simulation:q} --tables {output.tables:q} --figures {output.figures:q}"


rule render_study:
    input:
        settings=study.paths.settings("render_study"),
        tables=study.paths.tables,
        figures=study.paths.figures,
    output:
        summary=study.paths.summary,
        page=report(study.paths.report, category="{study}", subcategory="Findings"),
    log:
        study.paths.log("render_study"),
    localrule: True
    conda:
        CONDA
    resources:
        real_cores=1,
    params:
        python=launcher.python,
        script=SCRIPTS / "render_study.py",
    shell:
        "{params.python:q} -Pm twotails.pipeline.warm {params.script:q}"
        " --settings {input.settings:q} --log {log:q}"
        " --tables {input.tables:q} --figures {input.figures:q}"
        " --summary {output.summary:q} --page {output.page:q}"
