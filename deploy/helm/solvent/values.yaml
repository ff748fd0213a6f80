image:
  # Where solvent-worker, solvent-trainer and solvent-trainer-cuda were pushed, such as
  # registry.example.com/team. Empty: the nodes already hold them.
  registry: ""
  # Empty: the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

trainer:
  # More flags for solvent-trainer.
  args: []
  resources:
    requests: {cpu: 1, memory: 1Gi}
    limits: {memory: 8Gi}
  gpu:
    # Takes the CUDA image and one nvidia.com/gpu.
    enabled: false
    runtimeClassName: ""
  storage:
    size: 10Gi
    # Empty: the cluster's default. It must support file locks.
    className: ""
    # A claim to use in place of a new one.
    existingClaim: ""
  serviceType: ClusterIP
  nodeSelector: {}
  tolerations: []
  affinity: {}

worker:
  # More flags for solvent-worker.
  args: []
  # Where autoscaling is off.
  replicas: 2
  # A worker runs one thread for each CPU of its limit or, with no limit, of its request.
  resources:
    requests: {cpu: 1, memory: 256Mi}
    limits: {cpu: 1, memory: 2Gi}
  # How long running solves may go on once a worker is told to stop. Keep it under a spot machine's
  # notice.
  drainSeconds: 20
  autoscaling:
    enabled: true
    minReplicas: 2
    maxReplicas: 16
    # cpu, or outstandingSolves, which needs ../prometheus-adapter.yml.
    metric: cpu
    cpuPercent: 60
    outstandingSolvesPerWorker: 4
    # How long the load must stay low before workers are removed.
    scaleDownSeconds: 120
  nodeSelector: {}
  tolerations: []
  affinity: {}

# Images that call solvent.serve, and run as a numeric user other than root. Each also takes the
# worker's `args`, `nodeSelector`, `tolerations` and `affinity`, and has the worker's `replicas`,
# `resources` and `drainSeconds` unless it gives its own.
#   delivery:
#     image: registry.example.com/team/delivery:1
#     # A container's variables, and a network policy's rules, such as for a licence server.
#     env: []
#     egress: []
oracles: {}

tls:
  # A Secret with tls.crt, tls.key and ca.crt. The certificate must name RELEASE-worker, each
  # RELEASE-oracle-NAME, and whatever name clients use for the trainer.
  secretName: ""
  # Also demand client certificates from that authority.
  mutual: false

token:
  # A Secret whose key `token` holds the bearer token. Empty: the chart makes RELEASE-token, and
  # keeps its value through upgrades. Tools that only render the chart, such as Argo CD, cannot see
  # the old value and would make a new one each time, so give them a Secret of your own.
  secretName: ""
  # Lets whoever can reach the trainer read and delete every job.
  disabled: false

networkPolicy:
  enabled: true
  # The peers that may call the trainer. An empty list admits none.
  clients:
    - podSelector: {}
  # The peers that may read metrics. An empty list admits none.
  monitoring:
    - namespaceSelector:
        matchLabels:
          kubernetes.io/metadata.name: monitoring
