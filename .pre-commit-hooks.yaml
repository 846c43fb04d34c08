- id: foxctl-check
  name: foxctl check
  description: Checks that every pod of the stack can run and reach its data.
  entry: foxctl check
  language: python
  files: (^|/)(Pulumi(\..+)?\.yaml|manifests/.+)$
  pass_filenames: false
