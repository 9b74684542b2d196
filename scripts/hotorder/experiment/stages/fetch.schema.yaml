$schema: https://json-schema.org/draft/2020-12/schema
description: The archives of cBench, each with its SHA-256; see config/cbench-release.yaml.
type: object
additionalProperties: false
required: [url, archives]
properties:
  url: {type: string, pattern: "^(https?|file)://"}
  archives:
    type: object
    minProperties: 1
    additionalProperties: {type: string, pattern: "^[0-9a-f]{64}$"}
