$schema: https://json-schema.org/draft/2020-12/schema
description: A suite of programs; see docs/suites.md. Every value is read as text.
type: object
additionalProperties: false
required: [programs]
$defs:
  paths: {type: array, items: {type: string, minLength: 1}}
  words: {type: [string, array], items: {type: string}}
properties:
  archives:
    type: object
    propertyNames: {pattern: "^[\\w-]+$"}
    additionalProperties:
      type: object
      additionalProperties: false
      required: [package, version, sha256]
      properties:
        package: {type: string, pattern: "^\\w[\\w.-]*$"}
        version: {type: string, pattern: "^\\w[\\w.+!-]*$"}
        sha256: {type: string, pattern: "^[0-9a-f]{64}$"}
  programs:
    type: object
    minProperties: 1
    propertyNames: {type: string, pattern: "^[^./{}][^/{}]*$"}
    additionalProperties:
      type: object
      additionalProperties: false
      required: [runs]
      if: {not: {required: [compile_commands]}}
      then: {required: [sources]}
      properties:
        family: {type: string}
        default: {type: string}
        compile_commands: {type: string, minLength: 1}
        sources: {$ref: "#/$defs/paths", minItems: 1}
        exclude: {$ref: "#/$defs/paths"}
        include: {$ref: "#/$defs/paths"}
        cflags: {$ref: "#/$defs/words"}
        ldflags: {$ref: "#/$defs/words"}
        files: {$ref: "#/$defs/paths"}
        runs:
          type: array
          minItems: 1
          items:
            type: object
            additionalProperties: false
            properties:
              args: {$ref: "#/$defs/words"}
              inputs: {$ref: "#/$defs/paths"}
              status: {type: string, pattern: "^[0-9]+$"}
