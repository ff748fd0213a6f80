{{- $part := list . "worker" }}
{{- $worker := .Values.worker }}
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "solvent.metadata" $part | nindent 2 }}
spec:
  {{- if not $worker.autoscaling.enabled }}
  replicas: {{ $worker.replicas }}
  {{- end }}
  selector:
    matchLabels: {{- include "solvent.selector" $part | nindent 6 }}
  template:
    metadata:
      labels: {{- include "solvent.selector" $part | nindent 8 }}
    spec:
      {{- include "solvent.pod" $part | nindent 6 }}
      terminationGracePeriodSeconds: {{ add $worker.drainSeconds 5 }}
      containers:
        - {{- include "solvent.container" $part | nindent 10 }}
          env:
            - {name: SOLVENT_DRAIN_SECONDS, value: {{ quote $worker.drainSeconds }}}
            {{- if and (($worker.resources).requests).cpu (not (($worker.resources).limits).cpu) }}
            # With no quota, a worker would count all the node's CPUs.
            - name: SOLVENT_THREADS
              valueFrom:
                resourceFieldRef: {resource: requests.cpu}
            {{- end }}
            {{- include "solvent.accessEnv" . | indent 12 }}
          ports:
            - {name: grpc, containerPort: 50052}
            - {name: metrics, containerPort: 9464}
          resources: {{- toYaml $worker.resources | nindent 12 }}
          volumeMounts: {{- include "solvent.mounts" . | nindent 12 }}
      volumes: {{- include "solvent.volumes" . | nindent 8 }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "solvent.metadata" $part | nindent 2 }}
  annotations: {{- include "solvent.scrape" . | nindent 4 }}
spec:
  # Headless: the name resolves to every ready worker, and the trainer keeps a stream to each.
  clusterIP: None
  selector: {{- include "solvent.selector" $part | nindent 4 }}
  ports:
    - {name: grpc, port: 50052, targetPort: grpc}
