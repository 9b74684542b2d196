$schema: https://json-schema.org/draft/2020-12/schema
description: The workflow's configuration; config/config.yaml explains each key.
type: object
additionalProperties: false
$defs:
  path: {type: [string, "null"]}
  names: {type: array, items: {type: string}}
properties:
  suite: {$ref: "#/$defs/path"}
  cbench: {$ref: "#/$defs/path"}
  cbench_release: {$ref: "#/$defs/path"}
  programs: {$ref: "#/$defs/names"}
  heuristics: {$ref: "#/$defs/names"}
  passes: {$ref: "#/$defs/names"}
  limits:
    type: object
    additionalProperties: false
    properties:
      seconds: {type: integer, minimum: 1}
      megabytes: {type: integer, minimum: 16}
