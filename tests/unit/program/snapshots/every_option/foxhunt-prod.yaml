---
urn: urn:pulumi:prod::foxhunt::pulumi:pulumi:Stack::foxhunt-prod
options: {}
dependencies: []
inputs: {}
