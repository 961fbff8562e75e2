# What a study makes of its experiments.


use rule write_settings as write_study_settings with:
    output:
        settings=study.paths.settings("{stage}"),
    log:
        study.paths.log("write_settings/{stage}"),
    params:
        settings=lambda wildcards: study.settings(wildcards.stage, wildcards),


rule simulate_linear:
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
        **study_stage("simulate_linear"),
    shell:
        COMMAND


rule swap_borders:
    input:
        unpack(plan.tables("packed", "assignments")),
        unpack(study.fitted_networks),
    output:
        accuracies=paths.of("accuracy_by_border"),
    log:
        paths.log("swap_borders"),
    conda:
        CONDA
    threads: demands.threads("vog")
    resources:
        **demands.resources("vog"),
    params:
        **stage("swap_borders"),
    shell:
        COMMAND


rule conclude_study:
    input:
        evidence=study.evidence,
        simulation=study.simulation,
    output:
        tables=directory(study.paths.tables),
        figures=report(
            directory(study.paths.figures),
            patterns=FIGURE_FILES,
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
        **study_stage("conclude_study"),
    shell:
        COMMAND


rule render_study:
    input:
        **study.paths.named("tables", "figures"),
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
        **study_stage("render_study"),
    shell:
        COMMAND
