{{/* Each helper takes (list $ PART), where PART is "trainer" or "worker". An oracle's part is
oracle-NAME, and the helpers for its pod take (list $ VALUES PART). */}}

{{- define "solvent.selector" -}}
app.kubernetes.io/name: solvent
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{- define "solvent.metadata" -}}
{{- $root := first . -}}
name: {{ $root.Release.Name }}-{{ last . }}
namespace: {{ $root.Release.Namespace | quote }}
labels:
  {{- include "solvent.selector" . | nindent 2 }}
  app.kubernetes.io/version: {{ $root.Chart.AppVersion | quote }}
  app.kubernetes.io/managed-by: {{ $root.Release.Service }}
{{- end }}

{{- define "solvent.scrape" -}}
prometheus.io/scrape: "true"
prometheus.io/port: "9464"
{{- end }}

{{/* The fields that all pods have. */}}
{{- define "solvent.pod" -}}
{{- $values := (first .).Values -}}
{{- $own := get $values (last .) | default (index . 1) -}}
automountServiceAccountToken: false
enableServiceLinks: false
securityContext:
  runAsNonRoot: true
  fsGroup: 10001
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile:
    type: RuntimeDefault
{{- with $values.image.pullSecrets }}
imagePullSecrets: {{- toYaml . | nindent 2 }}
{{- end }}
{{- range $field, $value := pick $own "nodeSelector" "tolerations" "affinity" }}
{{- with $value }}
{{ $field }}: {{- toYaml . | nindent 2 }}
{{- end }}
{{- end }}
{{- end }}

{{/* The fields that all containers have. */}}
{{- define "solvent.container" -}}
{{- $root := first . -}}
{{- $image := $root.Values.image -}}
{{- $own := get $root.Values (last .) | default (index . 1) -}}
{{- $name := printf "solvent-%s" (last .) -}}
{{- if and (eq (last .) "trainer") $root.Values.trainer.gpu.enabled -}}
{{- $name = "solvent-trainer-cuda" -}}
{{- end -}}
name: {{ last . }}
{{- if $own.image }}
image: {{ quote $own.image }}
{{- else }}
image: "{{ with $image.registry }}{{ trimSuffix "/" . }}/{{ end }}{{ $name }}:{{ $image.tag | default $root.Chart.AppVersion }}"
{{- end }}
imagePullPolicy: {{ $image.pullPolicy }}
args: {{ $own.args | default list | toStrings | toJson }}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]
# The health port is plaintext even with TLS on, since gRPC probes speak nothing else.
startupProbe:
  grpc: {port: 50050}
  periodSeconds: 2
  timeoutSeconds: 2
  failureThreshold: 150
readinessProbe:
  grpc: {port: 50050}
  periodSeconds: 5
  timeoutSeconds: 5
livenessProbe:
  grpc: {port: 50050}
  periodSeconds: 10
  timeoutSeconds: 5
  failureThreshold: 6
{{- end }}

{{/* The rest take the root context. */}}

{{/* Empty where the token is disabled. */}}
{{- define "solvent.tokenSecret" -}}
{{- if not .Values.token.disabled -}}
{{- .Values.token.secretName | default (printf "%s-token" .Release.Name) -}}
{{- end -}}
{{- end }}

{{- define "solvent.accessEnv" -}}
{{- if .Values.tls.secretName }}
- {name: SOLVENT_TLS_CERT, value: /etc/solvent/tls/tls.crt}
- {name: SOLVENT_TLS_KEY, value: /etc/solvent/tls/tls.key}
{{- if .Values.tls.mutual }}
- {name: SOLVENT_TLS_CLIENT_CA, value: /etc/solvent/tls/ca.crt}
{{- end }}
{{- else if .Values.tls.mutual }}
{{- fail "tls.mutual needs tls.secretName" }}
{{- end }}
{{- if include "solvent.tokenSecret" . }}
- {name: SOLVENT_TOKEN_FILE, value: /etc/solvent/token/token}
{{- end }}
{{- end }}

{{- define "solvent.mounts" -}}
- {name: tmp, mountPath: /tmp}
{{- range $name, $secret := dict "tls" .Values.tls.secretName "token" (include "solvent.tokenSecret" .) }}
{{- if $secret }}
- {name: {{ $name }}, mountPath: /etc/solvent/{{ $name }}, readOnly: true}
{{- end }}
{{- end }}
{{- end }}

{{- define "solvent.volumes" -}}
- {name: tmp, emptyDir: {}}
{{- range $name, $secret := dict "tls" .Values.tls.secretName "token" (include "solvent.tokenSecret" .) }}
{{- with $secret }}
- name: {{ $name }}
  # Mode 0440.
  secret: {secretName: {{ quote . }}, defaultMode: 288}
{{- end }}
{{- end }}
{{- end }}
