"""Where an estimate is wrong, after GraalSP-PLog: as a table, and as a page of graphs."""
