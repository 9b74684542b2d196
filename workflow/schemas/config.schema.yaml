$schema: https://json-schema.org/draft/2020-12/schema
description: The workflow's configuration; config/config.yaml explains each key.
type: object
additionalProperties: false
$defs:
  path: {type: [string, "null"]}
  names: {type: array, items: {type: string}}
  run: {type: [string, number], pattern: "^\\w[\\w.+-]*$"}
  # Within a section, `--config` passes numbers as text.
  count: {type: [integer, string], minimum: 0, pattern: "^[0-9]+$"}
  positive: {type: [integer, string], minimum: 1, pattern: "^[1-9][0-9]*$"}
properties:
  suite: {$ref: "#/$defs/path"}
  cbench: {$ref: "#/$defs/path"}
  cbench_release: {$ref: "#/$defs/path"}
  learned_model: {$ref: "#/$defs/path"}
  releases: {$ref: "#/$defs/path"}
  newer_llvm: {$ref: "#/$defs/path"}
  bolt: {$ref: "#/$defs/path"}
  programs: {$ref: "#/$defs/names"}
  heuristics: {$ref: "#/$defs/names"}
  passes: {$ref: "#/$defs/names"}
  pipelines:
    type: [object, "null"]
    propertyNames: {type: string, pattern: "^[A-Za-z][\\w.+-]*$"}
    additionalProperties: {type: string, minLength: 1}
  run: {anyOf: [{$ref: "#/$defs/run"}, {type: "null"}]}
  compare: {type: array, items: {$ref: "#/$defs/run"}}
  llm:
    type: object
    additionalProperties: false
    properties:
      # No password and no query, as Snakemake stores the configuration.
      endpoint: {type: [string, "null"], pattern: "^(https?://[^@? ]+)?$"}
      model: {type: [string, "null"]}
      recorded: {$ref: "#/$defs/path"}
      recorded_release: {$ref: "#/$defs/path"}
      levels: {type: array, minItems: 1, items: {enum: [O0, O1, O2, O3, O3-full]}}
      cache: {type: string, minLength: 1}
      max_requests: {$ref: "#/$defs/count"}
      max_tokens: {$ref: "#/$defs/count"}
      prompt_tokens: {$ref: "#/$defs/positive"}
      reply_tokens: {$ref: "#/$defs/positive"}
      concurrency: {$ref: "#/$defs/positive"}
      retries: {$ref: "#/$defs/count"}
      seconds: {$ref: "#/$defs/positive"}
  generated:
    type: object
    additionalProperties: false
    properties:
      first_seed: {$ref: "#/$defs/count"}
      count: {$ref: "#/$defs/positive"}
      shrink: {$ref: "#/$defs/count"}
  shares: {anyOf: [{$ref: "#/$defs/positive"}, {type: "null"}]}
  limits:
    type: object
    additionalProperties: false
    properties:
      seconds: {$ref: "#/$defs/positive"}
      megabytes: {$ref: "#/$defs/positive"}
