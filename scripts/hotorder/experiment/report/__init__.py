"""Tables and figures, made from the summary files of a run alone."""
