# Values for the prometheus-adapter chart. They publish the metric that
# worker.autoscaling.metric=outstandingSolves scales on: the items that wait for a worker, plus one
# for each thread that holds work.
rules:
  custom:
    - seriesQuery: solvent_worker_threads{namespace!="",service!=""}
      resources:
        overrides:
          namespace: {resource: namespace}
          service: {resource: service}
      name:
        as: solvent_outstanding_solves
      metricsQuery: >-
        sum by (<<.GroupBy>>) (
          avg_over_time(solvent_queue_depth{<<.LabelMatchers>>}[1m])
          + avg_over_time(solvent_busy_share{<<.LabelMatchers>>}[1m])
          * solvent_worker_threads{<<.LabelMatchers>>})
