replicas: 1
concurrent: 10
rbac: {create: false, rules: []}
serviceAccount: {create: false}
runners: {config: ""}
