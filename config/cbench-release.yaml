# What `snakemake fetch_cbench` downloads (GPL-2). The checksums and layouts are those that
# CompilerGym records; we have not checked them against the archives.
url: https://downloads.sourceforge.net/project/cbenchmark/
archives:
  cBench/V1.1/cBench_V1.1.tar.gz: 8908d742f5223f09f9a4d10f7e06bc805a0c1694aa70974d2aae91ab627b51e6
  cDatasets/V1.1/cDatasets_V1.1_automotive_qsort_data.tar.gz: 510b4225021408ac190f6f793e7d7171d3553c9916cfa8b2fb4ace005105e768
  cDatasets/V1.1/cDatasets_V1.1_automotive_susan_data.tar.gz: df56e1e44ccc560072381cdb001d770003ac74f92593dd5dbdfdd4ff9332a8e6
  cDatasets/V1.1/cDatasets_V1.1_bzip2_data.tar.gz: 46e5760eeef77e6b0c273af92de971bc45f33a59e0efc183073d9aa6b716c302
  cDatasets/V1.1/cDatasets_V1.1_consumer_data.tar.gz: a4d40344af3022bfd7b4c6fcf6d59d598825b07d9e37769dbf1b3effa39aa445
  cDatasets/V1.1/cDatasets_V1.1_consumer_jpeg_data.tar.gz: bec5ffc15cd2f952d9a786f3cd31d90955c318a5e4f69c5ba472f79d5a3e8f0b
  cDatasets/V1.1/cDatasets_V1.1_consumer_tiff_data.tar.gz: 779abb7b7fee8733313e462e6066c16375e9209a9f7ff692fd06c7598946939a
  cDatasets/V1.1/cDatasets_V1.1_network_dijkstra_data.tar.gz: 41c13f59cdfbc772081cd941f499b030370bc570fc2ba60a5c4b7194bc36ca5f
  cDatasets/V1.1/cDatasets_V1.1_network_patricia_data.tar.gz: 72dae0e670d93ef929e50aca7a138463e0915502281ccafe793e378cb2a85dfb
  cDatasets/V1.1/cDatasets_V1.1_office_data.tar.gz: cfa09cd37cb93aba57415033905dc6308653c7b833feba5a25067bfb62999f32
  cDatasets/V1.1/cDatasets_V1.1_telecom_data.tar.gz: e5cb6663beefe32fd12f90c8f533f8e1bce2f05ee4e3836efb5556d5e1089df0
  cDatasets/V1.1/cDatasets_V1.1_telecom_gsm_data.tar.gz: 52545d3a0ce15021131c62d96d3a3d7e6670e2d6c34226ac9a3d5191a1ee214a
