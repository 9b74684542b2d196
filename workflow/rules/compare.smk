COMPARISON = f"results/{SETTINGS.suite}/comparisons/{'-vs-'.join(reversed(COMPARED)) or 'none'}"


rule compare:
    """Two runs of the suite, named by `--config 'compare=[A, B]'`, with intervals."""
    input:
        sums=compared_sums,
    output:
        csv=f"{COMPARISON}.csv",
        markdown=f"{COMPARISON}.md",
        latex=f"{COMPARISON}.tex",
    log:
        f"{COMPARISON}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        code=code_of("compare"),
        runs=lambda wildcards, input: [file.removesuffix("sums.csv") for file in input.sums],
        suite=SETTINGS.suite,
    script:
        "../scripts/compare.py"
