# `./run` creates this environment. The thesis's figures depend on LLVM 18.1.8.
name: hotorder
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - clang=18.1.8
  - clangxx=18.1.8
  - compiler-rt=18.1.8
  - llvm-tools=18.1.8
  - llvmdev=18.1.8
  - sysroot_linux-64=2.34
  - cmake=4.4
  - graphviz=14.1
  - make=4.4
  - zlib=1.3
  - pip
  - pip:
      - --editable=.
      - cffi==2.1.1
      - grimp==3.21
      - jinja2==3.1.6
      - jsonschema==4.26.0
      - matplotlib==3.11.2
      - numpy==2.6.0
      - ortools==9.15.6755
      - pandas==3.1.2
      - pulp==3.3.2
      - pyarrow==27.0.0
      - pyyaml==6.0.5
      - seaborn==0.13.2
      - snakemake==9.27.2
      - tabulate==0.10.0
      - unearth==0.19.0
      # Tests and checks
      - hypothesis==6.179.0
      - import-linter==2.18
      - mypy==2.5.0
      - networkx==3.7
      - pandas-stubs==3.1.2.261202
      - pytest==9.2.0
      - ruff==0.17.8
      - snakefmt==2.1.0
      - types-pyyaml==6.0.12.20261230
