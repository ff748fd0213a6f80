{{- $part := list . "trainer" }}
{{- $trainer := .Values.trainer }}
{{- $resources := deepCopy ($trainer.resources | default dict) }}
{{- if $trainer.gpu.enabled }}
{{- $resources = merge $resources (dict "limits" (dict "nvidia.com/gpu" 1)) }}
{{- end }}
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "solvent.metadata" $part | nindent 2 }}
spec:
  # The state folder admits one trainer, so the old one must end before the new one starts.
  replicas: 1
  strategy:
    type: Recreate
  selector:
    matchLabels: {{- include "solvent.selector" $part | nindent 6 }}
  template:
    metadata:
      labels: {{- include "solvent.selector" $part | nindent 8 }}
    spec:
      {{- include "solvent.pod" $part | nindent 6 }}
      {{- with and $trainer.gpu.enabled $trainer.gpu.runtimeClassName }}
      runtimeClassName: {{ quote . }}
      {{- end }}
      # Time to write the jobs' checkpoints.
      terminationGracePeriodSeconds: 60
      containers:
        - {{- include "solvent.container" $part | nindent 10 }}
          env:
            - {name: SOLVENT_WORKERS, value: "{{ .Release.Name }}-worker:50052{{ range $name, $_ := .Values.oracles }},{{ $.Release.Name }}-oracle-{{ $name }}:50052{{ end }}"}
            - {name: SOLVENT_DEVICE, value: {{ ternary "cuda" "cpu" $trainer.gpu.enabled }}}
            # For `kubectl exec ... -- solvent`.
            - {name: SOLVENT_TRAINER, value: "localhost:50051"}
            {{- include "solvent.accessEnv" . | indent 12 }}
            {{- if .Values.tls.secretName }}
            - {name: SOLVENT_WORKER_TLS_CA, value: /etc/solvent/tls/ca.crt}
            {{- end }}
            {{- if .Values.tls.mutual }}
            - {name: SOLVENT_WORKER_TLS_CERT, value: /etc/solvent/tls/tls.crt}
            - {name: SOLVENT_WORKER_TLS_KEY, value: /etc/solvent/tls/tls.key}
            {{- end }}
            {{- if include "solvent.tokenSecret" . }}
            - {name: SOLVENT_WORKER_TOKEN_FILE, value: /etc/solvent/token/token}
            {{- end }}
          ports:
            - {name: grpc, containerPort: 50051}
            - {name: metrics, containerPort: 9464}
          resources: {{- toYaml $resources | nindent 12 }}
          volumeMounts:
            - {name: state, mountPath: /var/lib/solvent}
            {{- include "solvent.mounts" . | nindent 12 }}
      volumes:
        - name: state
          persistentVolumeClaim:
            claimName: {{ $trainer.storage.existingClaim | default (printf "%s-trainer" .Release.Name) | quote }}
        {{- include "solvent.volumes" . | nindent 8 }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "solvent.metadata" $part | nindent 2 }}
  annotations: {{- include "solvent.scrape" . | nindent 4 }}
spec:
  type: {{ $trainer.serviceType }}
  selector: {{- include "solvent.selector" $part | nindent 4 }}
  ports:
    - {name: grpc, port: 50051, targetPort: grpc}
{{- if not $trainer.storage.existingClaim }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  {{- include "solvent.metadata" $part | nindent 2 }}
  annotations:
    # The jobs and models outlive `helm uninstall`.
    helm.sh/resource-policy: keep
spec:
  accessModes: [ReadWriteOnce]
  {{- with $trainer.storage.className }}
  storageClassName: {{ quote . }}
  {{- end }}
  resources:
    requests:
      storage: {{ $trainer.storage.size }}
{{- end }}
