{{- $name := contains .Chart.Name .Release.Name | ternary .Release.Name (printf "%s-%s" .Release.Name .Chart.Name) }}
{{- $config := merge (pick .Values "artifactRepository" "executor" "mainContainer") (pick .Values.controller "workflowDefaults" "failedPodRestart" "parallelism" "namespaceParallelism") }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}-workflow-controller-configmap
data:
  config: {{ toYaml $config | toJson }}
{{- $services := dict "workflow-controller" .Values.controller }}
{{- if .Values.server.enabled }}{{ $_ := set $services "server" .Values.server }}{{ end }}
{{- range $service, $values := $services }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}-{{ $service }}
  labels: {app.kubernetes.io/part-of: argo-workflows, sandbox.foxhunt/stand-in: "true"}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: argo-workflows-{{ $service }}}
  template:
    metadata:
      labels: {app.kubernetes.io/name: argo-workflows-{{ $service }}, app.kubernetes.io/part-of: argo-workflows}
    spec:
      {{- range $field, $value := pick $values "nodeSelector" "tolerations" "affinity" }}
      {{ $field }}: {{ toJson $value }}
      {{- end }}
      containers:
        - name: {{ $service }}
          image: sandbox.invalid/argo-{{ $service }}:stand-in
          resources: {{ $values.resources | default dict | toJson }}
{{- end }}
