STUDIES = "Beyond the thesis"


rule build_carried:
    input:
        levels=builds_of("levels"),
        counts=rules.profile_levels.output.counts,
    output:
        builds=directory(WORK / "builds/carried/{program}"),
    log:
        LOGS / "build_carried/{program}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=2000,
        runtime=60,
    params:
        stage=stage("studies.build:build_carried"),
    script:
        STAGE


use rule build_carried as build_walk with:
    output:
        builds=directory(WORK / "builds/walk/{program}"),
        sizes=RESULTS / "rows/cfg/{program}.csv",
    log:
        LOGS / "build_walk/{program}.log",
    params:
        stage=stage("studies.build:build_walk"),


use rule profile_passes as profile_study with:
    input:
        builds=WORK / "builds/{study}/{program}",
        levels=rules.profile_levels.output.counts,
    output:
        counts=directory(WORK / "counts/{study,carried|walk}/{program}"),
    log:
        LOGS / "profile_{study}/{program}.log",


use rule build_carried as score_study with:
    input:
        builds=WORK / "builds/{study}/{program}",
        counts=rules.profile_study.output.counts,
    output:
        rows=RESULTS / "rows/{study,carried|walk}/{program}.parquet",
    log:
        LOGS / "score_{study}/{program}.log",
    params:
        stage=lambda wildcards: stage(
            f"studies.score:score_{wildcards.study}", *(m.module for m in PROJECTORS.values())
        ),


use rule build_carried as against_llvm_report with:
    input:
        rules.some_program.output,
        rows=for_programs(RESULTS / "rows/carried/{program}.parquet"),
    output:
        **table_files("against_llvm", STUDIES),
        **figure_files("against_llvm", STUDIES),
    log:
        LOGS / "tables/against_llvm.log",
    params:
        stage=stage("studies.report:against_llvm"),


use rule build_carried as along_pipeline_report with:
    input:
        rules.some_program.output,
        rows=for_programs(RESULTS / "rows/walk/{program}.parquet"),
        sizes=for_programs(rules.build_walk.output.sizes),
    output:
        **table_files("along_pipeline", STUDIES),
        **figure_files("along_pipeline", STUDIES),
    log:
        LOGS / "tables/along_pipeline.log",
    params:
        stage=stage("studies.report:along_pipeline"),


use rule build_carried as cfg_changes_report with:
    input:
        rules.some_program.output,
        sizes=for_programs(rules.build_walk.output.sizes),
    output:
        **table_files("cfg_changes", STUDIES),
        **figure_files("cfg_changes", STUDIES),
    log:
        LOGS / "tables/cfg_changes.log",
    params:
        stage=stage("studies.report:cfg_changes"),
