{{- $scaling := .Values.worker.autoscaling }}
{{- if $scaling.enabled }}
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {{- include "solvent.metadata" (list . "worker") | nindent 2 }}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: {{ .Release.Name }}-worker}
  minReplicas: {{ $scaling.minReplicas }}
  maxReplicas: {{ $scaling.maxReplicas }}
  behavior:
    scaleDown:
      stabilizationWindowSeconds: {{ $scaling.scaleDownSeconds }}
  metrics:
    {{- if eq $scaling.metric "cpu" }}
    {{- if not ((.Values.worker.resources).requests).cpu }}
    {{- fail "scaling on CPU needs worker.resources.requests.cpu" }}
    {{- end }}
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: {{ $scaling.cpuPercent }}}
    {{- else }}
    # The trainer holds the queue, and hands a worker only what it can start on.
    - type: Object
      object:
        describedObject: {apiVersion: v1, kind: Service, name: {{ .Release.Name }}-trainer}
        metric: {name: solvent_outstanding_solves}
        target: {type: AverageValue, averageValue: {{ quote $scaling.outstandingSolvesPerWorker }}}
    {{- end }}
{{- end }}
