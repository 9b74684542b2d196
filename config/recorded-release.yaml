# What `snakemake fetch_recorded` downloads: the GPT-4o answers of the thesis's authors, 340 JSON
# files at one commit. In their folder, the checksum is that of
#   find Profile_*/LLM_Reports -name '*.json' | LC_ALL=C sort | xargs sha256sum | sha256sum
url: https://raw.githubusercontent.com/lac-dcc/hydra/ad60db04dc367738c2ff3a5f4ef3d1355b6a269e/Experiments/
sha256: 82bd8f1b8fd217b8bd0daaa09ac3536af24aae8e5108d3d369779699c02fd3a4
