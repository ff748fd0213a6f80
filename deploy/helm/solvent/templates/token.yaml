{{- if not (or .Values.token.disabled .Values.token.secretName) }}
{{- $earlier := lookup "v1" "Secret" .Release.Namespace (include "solvent.tokenSecret" .) }}
apiVersion: v1
kind: Secret
metadata: {{- include "solvent.metadata" (list . "token") | nindent 2 }}
data:
  token: {{ ($earlier.data).token | default (randAlphaNum 43 | b64enc) }}
{{- end }}
