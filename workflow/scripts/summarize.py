from hotorder.experiment.csv_files import by_program, write_csv
from hotorder.experiment.job import job
from hotorder.experiment.program_sets import by_program_set
from hotorder.experiment.stages import summarize

with job(snakemake) as (inputs, outputs):
    programs = summarize.statuses(inputs["counts"], inputs["pass_counts"], inputs["own_counts"])
    sums, levels = by_program(inputs["sums"]), by_program(inputs["sizes"])
    families = sums["program"].map(snakemake.params.families)
    sets = by_program_set(sums, snakemake.wildcards.suite, inputs["published_programs"])
    write_csv(programs, outputs["programs"])
    write_csv(summarize.passes(snakemake.params.passes, inputs["pass_counts"]), outputs["passes"])
    write_csv(sums.assign(family=families).round(6), outputs["sums"])
    write_csv(summarize.accuracy(sets), outputs["accuracy"])
    write_csv(summarize.sizes(levels, programs), outputs["sizes"])
    write_csv(summarize.timing(by_program(inputs["timings"]), levels), outputs["timing"])
