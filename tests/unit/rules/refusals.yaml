# What only a relation between fields makes invalid. Each row holds a word of the one error, and the keys that replace
# those of `base` at `at`. tests/e2e/test_api_server_agreement.py has the real API server refuse each row too.
- base: &pod {apiVersion: v1, kind: Pod, spec: {containers: [&main {name: main, image: "a:1"}]}}
  at: [spec]
  rows:
    - [name, {initContainers: [*main]}]
    - [name, {volumes: [{name: a, emptyDir: {}}, {name: a, emptyDir: {}}]}]
    - [ephemeralContainers, {ephemeralContainers: [{name: debug, image: "a:1"}]}]
    - [nameservers, {dnsPolicy: None, dnsConfig: {searches: [a]}}]
    - [shareProcessNamespace, {hostPID: true, shareProcessNamespace: true}]
    - [startupProbe, {initContainers: [{name: a, image: "a:1", startupProbe: {exec: {command: [a]}}}]}]
    - [lifecycle, {initContainers: [{name: a, image: "a:1", lifecycle: {preStop: {exec: {command: [a]}}}}]}]
    - [hostPort, {hostNetwork: true, containers: [{name: a, image: "a:1", ports: [{containerPort: 80, hostPort: 81}]}]}]
    - [value, {tolerations: [{key: a, operator: Exists, value: b}]}]
    - [key, {tolerations: [{operator: Equal}]}]
    - [value, {tolerations: [{key: a, value: "b c"}]}]
    - [tolerationSeconds, {tolerations: [{key: a, effect: NoSchedule, tolerationSeconds: 1}]}]
    - [localhostProfile, {securityContext: {seccompProfile: {type: Localhost}}}]
    - [localhostProfile, {securityContext: {seccompProfile: {type: RuntimeDefault, localhostProfile: a}}}]
    - [minDomains, {topologySpreadConstraints: [{maxSkew: 1, topologyKey: a, whenUnsatisfiable: ScheduleAnyway, minDomains: 2}]}]
    - [topologyKey, {topologySpreadConstraints: [&spread {maxSkew: 1, topologyKey: a, whenUnsatisfiable: DoNotSchedule}, *spread]}]
    - [containerName, {volumes: [{name: a, downwardAPI: {items: [{path: a, resourceFieldRef: {resource: limits.cpu}}]}}]}]
    - [fieldPath, {volumes: [{name: a, downwardAPI: {items: [{path: a, fieldRef: {fieldPath: status.podIP}}]}}]}]
    - [fieldRef, {volumes: [{name: a, downwardAPI: {items: [{path: a}]}}]}]
    - [path, {volumes: [{name: a, projected: {sources: [{secret: &item {name: a, items: [{key: a, path: a}]}}, {configMap: *item}]}}]}]
- base:
    <<: *pod
    spec:
      containers: [*main]
      affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: Exists}]}]}}}
  at: [spec, affinity, nodeAffinity, requiredDuringSchedulingIgnoredDuringExecution, nodeSelectorTerms, 0]
  rows:
    - [values, {matchExpressions: [{key: a, operator: Exists, values: [b]}]}]
    - [values, {matchExpressions: [{key: a, operator: DoesNotExist, values: [b]}]}]
    - [values, {matchExpressions: [{key: a, operator: In}]}]
    - [values, {matchExpressions: [{key: a, operator: NotIn}]}]
    - [one item, {matchExpressions: [{key: a, operator: Gt, values: ["1", "2"]}]}]
    - [one item, {matchExpressions: [{key: a, operator: Lt}]}]
    - [values, {matchExpressions: [{key: a, operator: In, values: ["b c"]}]}]
    - [metadata.name, {matchFields: [{key: metadata.uid, operator: In, values: [b]}]}]
- base: {<<: *pod, spec: {containers: [*main], volumes: [{name: a, emptyDir: {}}, {name: b, emptyDir: {}}]}}
  at: [spec, containers, 0]
  rows:
    - [hostPort, {ports: [{containerPort: 80, hostPort: 80}, {containerPort: 81, hostPort: 80, protocol: TCP}]}]
    - [name, {ports: [{containerPort: 80, name: a}, {containerPort: 81, name: a}]}]
    - [mountPath, {volumeMounts: [{name: a, mountPath: /a}, {name: b, mountPath: /a}]}]
    - [Bidirectional, {volumeMounts: [{name: a, mountPath: /a, mountPropagation: Bidirectional}]}]
    - [livenessProbe, {livenessProbe: &twice {exec: {command: [a]}, successThreshold: 2}}]
    - [startupProbe, {startupProbe: *twice}]
    - [readinessProbe, {readinessProbe: {exec: {command: [a]}, terminationGracePeriodSeconds: 1}}]
    - [resourceClaims, {resources: {claims: [{name: a}]}}]
    - [valueFrom, {env: [{name: A, value: a, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]}]
    - [secretKeyRef, {env: [{name: A, valueFrom: {}}]}]
    - [fieldPath, {env: [{name: A, valueFrom: {fieldRef: {fieldPath: metadata.labels}}}]}]
    - [allowPrivilegeEscalation, {securityContext: {allowPrivilegeEscalation: false, capabilities: {add: [CAP_SYS_ADMIN]}}}]
- base: {apiVersion: v1, kind: Service, spec: {ports: [{port: 80}]}}
  at: [spec]
  rows:
    - [ports, {ports: []}]
    - [externalName, {type: ExternalName}]
    - [externalName, {type: ExternalName, externalName: A_b}]
    - [ipFamilyPolicy, {type: ExternalName, externalName: a.org, ipFamilyPolicy: SingleStack}]
    - [not be None, {type: NodePort, clusterIP: None}]
    - [internalTrafficPolicy, {internalTrafficPolicy: Near}]
    - [loadBalancerSourceRanges, {loadBalancerSourceRanges: [10.0.0.0/8]}]
    - [loadBalancerClass, {loadBalancerClass: a.org/b}]
    - [loadBalancerSourceRanges, {type: LoadBalancer, loadBalancerSourceRanges: [10.0.0.0]}]
    - [healthCheckNodePort, {type: LoadBalancer, healthCheckNodePort: 30000}]
    - [externalTrafficPolicy, {externalTrafficPolicy: Local}]
    - [name, {ports: [{port: 80, name: a}, {port: 81}]}]
    - [name, {ports: [{port: 80, name: a}, {port: 81, name: a}]}]
    - [port, {ports: [{port: 80, name: a}, {port: 80, name: b, protocol: TCP}]}]
    - [nodePort, {ports: [{port: 80, nodePort: 30000}]}]
    - [nodePort, {type: NodePort, ports: [{port: 80, name: a, nodePort: 30000}, {port: 81, name: b, nodePort: 30000}]}]
- base: {apiVersion: networking.k8s.io/v1, kind: Ingress, spec: {rules: [{host: a.org}]}}
  at: [spec]
  rows:
    - [rules, {rules: []}]
    - [number, {defaultBackend: {service: {name: a, port: {name: a, number: 80}}}}]
    - [path, {rules: [{http: {paths: [{pathType: Exact, backend: &backend {service: {name: a, port: {number: 80}}}}]}}]}]
    - [hold no, {rules: [{http: {paths: [{pathType: Prefix, path: /a//b, backend: *backend}]}}]}]
- base: {apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, spec: {podSelector: {}}}
  at: [spec]
  rows:
    - [at most two, {policyTypes: [Ingress, Egress, Egress]}]
    - [podSelector, {ingress: [{from: [{ipBlock: {cidr: 10.0.0.0/8}, podSelector: {}}]}]}]
    - [namespaceSelector, {ingress: [{from: [{ipBlock: {cidr: 10.0.0.0/8}, namespaceSelector: {}}]}]}]
    - [ipBlock, {ingress: [{from: [{}]}]}]
    - [smaller range, {ingress: [{from: [{ipBlock: {cidr: 10.0.0.0/8, except: [10.0.0.0/8]}}]}]}]
    - [smaller range, {ingress: [{from: [{ipBlock: {cidr: 10.0.0.0/8, except: [11.0.0.0/16]}}]}]}]
    - [endPort, {ingress: [{ports: [{port: 81, endPort: 80}]}]}]
    - [endPort, {ingress: [{ports: [{port: web, endPort: 80}]}]}]
- base: &service
    apiVersion: apps/v1
    kind: Deployment
    spec: {selector: {matchLabels: &app {app: a}}, template: {metadata: {labels: *app}, spec: {containers: [*main]}}}
  at: [spec]
  rows:
    - [matchLabels, {selector: {}}]
    - [does not match, {selector: {matchExpressions: [{key: app, operator: NotIn, values: [a]}]}}]
    - [does not match, {selector: {matchExpressions: [{key: app, operator: In, values: [b]}]}}]
    - [does not match, {selector: {matchExpressions: [{key: app, operator: DoesNotExist}]}}]
    - [does not match, {selector: {matchExpressions: [{key: other, operator: Exists}]}}]
    - [be Always, {template: {metadata: {labels: *app}, spec: {containers: [*main], restartPolicy: OnFailure}}}]
    - [activeDeadlineSeconds, {template: {metadata: {labels: *app}, spec: {containers: [*main], activeDeadlineSeconds: 1}}}]
    - [rollingUpdate, {strategy: {type: Recreate, rollingUpdate: {maxSurge: 1}}}]
    - [maxUnavailable, {strategy: {rollingUpdate: {maxSurge: 0%, maxUnavailable: 0}}}]
    - [minReadySeconds, {minReadySeconds: 600}]
- base: {<<: *service, kind: DaemonSet}
  at: [spec]
  rows:
    - [maxUnavailable, {updateStrategy: {rollingUpdate: {maxSurge: 1}}}]
    - [maxUnavailable, {updateStrategy: {rollingUpdate: {maxUnavailable: 0}}}]
- base: {<<: *service, kind: StatefulSet}
  at: [spec]
  rows:
    - [rollingUpdate, {updateStrategy: {type: OnDelete, rollingUpdate: {partition: 1}}}]
- base: {apiVersion: batch/v1, kind: Job, spec: {template: {spec: {containers: [*main], restartPolicy: Never}}}}
  at: [spec]
  rows:
    - [be Never, {podFailurePolicy: {rules: []}, template: {spec: {containers: [*main], restartPolicy: OnFailure}}}]
    - [be Failed, {podFailurePolicy: {rules: []}, podReplacementPolicy: TerminatingOrFailed}]
    - [selector, {manualSelector: true}]
    - [backoffLimitPerIndex, {backoffLimitPerIndex: 1}]
    - [successPolicy, {successPolicy: {rules: [{succeededCount: 1}]}}]
    - [completions, {completionMode: Indexed, parallelism: 2}]
    - [maxFailedIndexes, {completionMode: Indexed, completions: 2, maxFailedIndexes: 1}]
    - [onExitCodes, {podFailurePolicy: {rules: [{action: FailJob}]}}]
    - [name a container, {podFailurePolicy: {rules: [{action: FailJob, onExitCodes: {containerName: a, operator: In, values: [1]}}]}}]
    - [rising order, {podFailurePolicy: {rules: [{action: FailJob, onExitCodes: {operator: In, values: [2, 1]}}]}}]
    - [not hold 0, {podFailurePolicy: {rules: [{action: FailJob, onExitCodes: {operator: In, values: [0]}}]}}]
- base:
    apiVersion: autoscaling/v2
    kind: HorizontalPodAutoscaler
    spec: {maxReplicas: 2, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}}
  at: [spec]
  rows:
    - [maxReplicas, {minReplicas: 3}]
    - [minReplicas, {minReplicas: 0}]
    - [API group, {scaleTargetRef: {kind: Deployment, name: a}}]
    - [pods, {metrics: [{type: Pods}]}]
    - [averageValue, {metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization}}}]}]
- base: {apiVersion: v1, kind: PersistentVolumeClaim, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
  at: [spec]
  rows:
    - [accessModes, {accessModes: []}]
    - [ReadWriteOncePod, {accessModes: [ReadWriteOncePod, ReadWriteOnce]}]
    - [storage, {resources: {}}]
    - [above zero, {resources: {requests: {storage: "0"}}}]
    - [PersistentVolumeClaim, {dataSourceRef: {kind: Secret, name: a}}]
- base: {apiVersion: v1, kind: PersistentVolume, spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, nfs: {server: a, path: /}}}
  at: [spec]
  rows:
    - [hostPath, {hostPath: {path: /a}}]
    - [csi, {nfs: null}]
    - [nodeAffinity, {nfs: null, local: {path: /a}}]
    - [namespace, {nfs: null, csi: {driver: a, volumeHandle: a, nodePublishSecretRef: {name: a}}}]
- base: {apiVersion: storage.k8s.io/v1, kind: StorageClass, provisioner: a.org/b}
  rows:
    - [of its own, {allowedTopologies: [{}]}]
    - [of its own, {allowedTopologies: [&term {matchLabelExpressions: [&in {key: a, values: [b]}]}, *term]}]
    - [key, {allowedTopologies: [{matchLabelExpressions: [*in, *in]}]}]
    - [each value once, {allowedTopologies: [{matchLabelExpressions: [{key: a, values: [b, b]}]}]}]
- base: {apiVersion: v1, kind: Secret}
  rows:
    - [tls.key, {type: kubernetes.io/tls, stringData: {tls.crt: a}}]
    - [JSON object, {type: kubernetes.io/dockerconfigjson, stringData: {.dockerconfigjson: "[]"}}]
    - [JSON object, {type: kubernetes.io/dockerconfigjson, data: {.dockerconfigjson: YQ==}}]
    - [username, {type: kubernetes.io/basic-auth}]
    - [service-account.name, {type: kubernetes.io/service-account-token}]
- base: {apiVersion: v1, kind: ConfigMap}
  rows:
    - [both, {data: {a: a}, binaryData: {a: YQ==}}]
- base: {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole}
  rows:
    - [apiGroups, {rules: [{verbs: [get], resources: [pods]}]}]
    - [resources, {rules: [{verbs: [get], apiGroups: [""]}]}]
    - [apiGroups, {rules: [{verbs: [get], nonResourceURLs: [/a], apiGroups: [a]}]}]
    - [resourceNames, {rules: [{verbs: [get], nonResourceURLs: [/a], resourceNames: [a]}]}]
    - [of a Role, {kind: Role, rules: [{verbs: [get], nonResourceURLs: [/a]}]}]
- base: {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}}
  rows:
    - [be ClusterRole, {roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: view}}]
    - [kind, {subjects: [{kind: Team, name: a}]}]
    - [apiGroup, {subjects: [{kind: User, name: a, apiGroup: a.org}]}]
    - [apiGroup, {subjects: [{kind: ServiceAccount, name: a, namespace: a, apiGroup: a.org}]}]
    - [name, {subjects: [{kind: ServiceAccount, name: A_b, namespace: a}]}]
    - [namespace, {subjects: [{kind: ServiceAccount, name: a}]}]
- base: {apiVersion: v1, kind: LimitRange, spec: {limits: [{type: Container}]}}
  at: [spec, limits, 0]
  rows:
    - [for a Pod, {type: Pod, default: {cpu: "1"}}]
    - [for a Pod, {type: Pod, defaultRequest: {cpu: "1"}}]
    - [storage, {type: PersistentVolumeClaim}]
    - [higher, {min: {cpu: "2"}, defaultRequest: {cpu: "1"}}]
- base: {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, value: 1}
  rows:
    - [system-, {metadata: {name: system-mine}}]
    - [value, {value: 1000000001}]
