STUDIES = "Beyond the thesis"


rule build_carried:
    """Give O0 its true profile as branch weights, and let `opt` carry them through O3."""
    input:
        levels=builds_of("levels"),
        counts=rules.profile_levels.output.counts,
    output:
        builds=directory(WORK / "builds/carried/{program}"),
    log:
        LOGS / "build_carried/{program}.log",
    conda:
        ENVIRONMENT
    params:
        code=code_of("build_carried"),
    script:
        "../scripts/build_carried.py"


rule build_walk:
    """The same one pass at a time, with a build after each pass that changes a CFG."""
    input:
        levels=builds_of("levels"),
        counts=rules.profile_levels.output.counts,
    output:
        builds=directory(WORK / "builds/walk/{program}"),
        sizes=RESULTS / "rows/cfg/{program}.csv",
    log:
        LOGS / "build_walk/{program}.log",
    conda:
        ENVIRONMENT
    params:
        code=code_of("build_walk"),
    script:
        "../scripts/build_walk.py"


use rule profile_passes as profile_study with:
    input:
        builds=WORK / "builds/{study}/{program}",
        levels=rules.profile_levels.output.counts,
    output:
        counts=directory(WORK / "counts/{study,carried|walk}/{program}"),
    log:
        LOGS / "profile_{study}/{program}.log",


rule score_carried:
    input:
        builds=rules.build_carried.output.builds,
        counts=WORK / "counts/carried/{program}",
    output:
        rows=RESULTS / "rows/carried/{program}.parquet",
    log:
        LOGS / "score_carried/{program}.log",
    conda:
        ENVIRONMENT
    params:
        code=code_of("score_carried", *PROJECTORS),
    script:
        "../scripts/score_carried.py"


rule score_walk:
    input:
        builds=rules.build_walk.output.builds,
        counts=WORK / "counts/walk/{program}",
    output:
        rows=RESULTS / "rows/walk/{program}.parquet",
    log:
        LOGS / "score_walk/{program}.log",
    conda:
        ENVIRONMENT
    params:
        code=code_of("score_walk", *PROJECTORS),
    script:
        "../scripts/score_walk.py"


rule against_llvm_report:
    input:
        rules.some_program.output,
        rows=for_programs(rules.score_carried.output.rows),
    output:
        **table_files("against_llvm", STUDIES),
        **figure_files("against_llvm", STUDIES),
    log:
        LOGS / "tables/against_llvm.log",
    conda:
        ENVIRONMENT
    params:
        code=code_of("against_llvm_report"),
    script:
        "../scripts/against_llvm_report.py"


rule along_pipeline_report:
    input:
        rules.some_program.output,
        rows=for_programs(rules.score_walk.output.rows),
        sizes=for_programs(rules.build_walk.output.sizes),
    output:
        **table_files("along_pipeline", STUDIES),
        **figure_files("along_pipeline", STUDIES),
    log:
        LOGS / "tables/along_pipeline.log",
    conda:
        ENVIRONMENT
    params:
        code=code_of("along_pipeline_report"),
    script:
        "../scripts/along_pipeline_report.py"


rule cfg_changes_report:
    input:
        rules.some_program.output,
        sizes=for_programs(rules.build_walk.output.sizes),
    output:
        **table_files("cfg_changes", STUDIES),
        **figure_files("cfg_changes", STUDIES),
    log:
        LOGS / "tables/cfg_changes.log",
    conda:
        ENVIRONMENT
    params:
        code=code_of("cfg_changes_report"),
    script:
        "../scripts/cfg_changes_report.py"
