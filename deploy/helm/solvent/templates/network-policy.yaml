{{- $policy := .Values.networkPolicy }}
{{- $trainer := list . "trainer" }}
{{- $worker := list . "worker" }}
{{- if $policy.enabled }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "solvent.metadata" $trainer | nindent 2 }}
spec:
  podSelector:
    matchLabels: {{- include "solvent.selector" $trainer | nindent 6 }}
  policyTypes: [Ingress, Egress]
  # A rule with no peers would admit everyone, so it is left out.
  {{- if or $policy.clients $policy.monitoring }}
  ingress:
    {{- with $policy.clients }}
    - from: {{- toYaml . | nindent 8 }}
      ports: [{port: 50051}]
    {{- end }}
    {{- with $policy.monitoring }}
    - from: {{- toYaml . | nindent 8 }}
      ports: [{port: 9464}]
    {{- end }}
  {{- end }}
  egress:
    - to:
        - podSelector:
            matchLabels: {{- include "solvent.selector" $worker | nindent 14 }}
        {{- range $name, $_ := .Values.oracles }}
        - podSelector:
            matchLabels: {{- include "solvent.selector" (list $ (printf "oracle-%s" $name)) | nindent 14 }}
        {{- end }}
      ports: [{port: 50052}]
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "solvent.metadata" $worker | nindent 2 }}
spec:
  podSelector:
    matchLabels: {{- include "solvent.selector" $worker | nindent 6 }}
  # A worker opens no connection, so it has no egress rule.
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - podSelector:
            matchLabels: {{- include "solvent.selector" $trainer | nindent 14 }}
      ports: [{port: 50052}]
    {{- with $policy.monitoring }}
    - from: {{- toYaml . | nindent 8 }}
      ports: [{port: 9464}]
    {{- end }}
{{- end }}
