{{- range $name, $given := .Values.oracles }}
{{- $defaults := pick $.Values.worker "replicas" "resources" "drainSeconds" }}
{{- $oracle := deepCopy $given }}
{{- range $key, $value := $defaults }}
{{- if not (hasKey $oracle $key) }}
{{- $_ := set $oracle $key $value }}
{{- end }}
{{- end }}
{{- $part := list $ $oracle (printf "oracle-%s" $name) }}
---
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "solvent.metadata" $part | nindent 2 }}
spec:
  replicas: {{ $oracle.replicas }}
  selector:
    matchLabels: {{- include "solvent.selector" $part | nindent 6 }}
  template:
    metadata:
      labels: {{- include "solvent.selector" $part | nindent 8 }}
    spec:
      {{- include "solvent.pod" $part | nindent 6 }}
      terminationGracePeriodSeconds: {{ add $oracle.drainSeconds 5 }}
      containers:
        - {{- include "solvent.container" $part | nindent 10 }}
          env:
            - {name: SOLVENT_LISTEN, value: "0.0.0.0:50052"}
            - {name: SOLVENT_HEALTH, value: "0.0.0.0:50050"}
            - {name: SOLVENT_DRAIN_SECONDS, value: {{ quote $oracle.drainSeconds }}}
            - name: SOLVENT_THREADS
              {{- if (($oracle.resources).limits).cpu }}
              valueFrom:
                resourceFieldRef: {resource: limits.cpu}
              {{- else if (($oracle.resources).requests).cpu }}
              valueFrom:
                resourceFieldRef: {resource: requests.cpu}
              {{- else }}
              value: "1"
              {{- end }}
            {{- include "solvent.accessEnv" $ | indent 12 }}
            {{- with $oracle.env }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          ports:
            - {name: grpc, containerPort: 50052}
          resources: {{- toYaml $oracle.resources | nindent 12 }}
          volumeMounts: {{- include "solvent.mounts" $ | nindent 12 }}
      volumes: {{- include "solvent.volumes" $ | nindent 8 }}
---
apiVersion: v1
kind: Service
metadata: {{- include "solvent.metadata" $part | nindent 2 }}
spec:
  clusterIP: None
  selector: {{- include "solvent.selector" $part | nindent 4 }}
  ports:
    - {name: grpc, port: 50052, targetPort: grpc}
{{- if $.Values.networkPolicy.enabled }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "solvent.metadata" $part | nindent 2 }}
spec:
  podSelector:
    matchLabels: {{- include "solvent.selector" $part | nindent 6 }}
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - podSelector:
            matchLabels: {{- include "solvent.selector" (list $ "trainer") | nindent 14 }}
      ports: [{port: 50052}]
  {{- with $oracle.egress }}
  egress: {{- toYaml . | nindent 4 }}
  {{- end }}
{{- end }}
{{- end }}
