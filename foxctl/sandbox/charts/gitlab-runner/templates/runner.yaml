{{- $name := contains .Chart.Name .Release.Name | ternary .Release.Name (printf "%s-%s" .Release.Name .Chart.Name) }}
{{- $account := .Values.serviceAccount.name | default (.Values.serviceAccount.create | ternary $name "default") }}
{{- $config := tpl .Values.runners.config . }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}
data:
  config.toml: "concurrent = {{ .Values.concurrent }}"
  config.template.toml: {{ toJson $config }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
  labels: {app: {{ $name }}, sandbox.foxhunt/stand-in: "true"}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels: {app: {{ $name }}}
  template:
    metadata:
      labels: {{ merge (dict "app" $name) (.Values.podLabels | default dict) | toJson }}
      annotations: {{ merge (dict "checksum/config" (sha256sum $config) "checksum/token" (sha256sum (.Values.runnerToken | default ""))) (.Values.podAnnotations | default dict) | toJson }}
    spec:
      serviceAccountName: {{ $account }}
      {{- range $field, $value := pick .Values "nodeSelector" "tolerations" "affinity" "imagePullSecrets" "terminationGracePeriodSeconds" }}
      {{ $field }}: {{ toJson $value }}
      {{- end }}
      containers:
        - name: {{ $name }}
          image: sandbox.invalid/gitlab-runner:stand-in
          resources: {{ .Values.resources | default dict | toJson }}
          env:
            - {name: CI_SERVER_URL, value: {{ .Values.gitlabUrl | default "" | quote }}}
      volumes:
        - name: token
          secret: {secretName: {{ .Values.runners.secret | default $name }}}
{{- with .Values.runnerToken }}
---
apiVersion: v1
kind: Secret
metadata:
  name: {{ $name }}
data:
  runner-token: {{ b64enc . }}
  runner-registration-token: ""
{{- end }}
{{- if .Values.serviceAccount.create }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $account }}
{{- end }}
{{- if .Values.rbac.create }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ $name }}
rules: {{ toJson .Values.rbac.rules }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ $name }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $name }}}
subjects:
  - {kind: ServiceAccount, name: {{ $account }}, namespace: {{ .Release.Namespace }}}
{{- end }}
