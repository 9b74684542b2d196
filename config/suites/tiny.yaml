# Three small programs of our own, for the tests and for `snakemake kick_the_tires`.
programs:
  sort:
    sources: [tiny/sort.c]
    runs:
      - args: 300 1
      - args: 40 2
      - args: 2000 3
  words:
    sources: [tiny/words.c, tiny/table.c]
    runs:
      - args: < {input}
        inputs: [tiny/words.c, tiny/sort.c, tiny/life.c]
  life:
    sources: [tiny/life.c]
    runs:
      - args: 21 6 1
      - args: 8 20 2
      - args: 50 3 3
