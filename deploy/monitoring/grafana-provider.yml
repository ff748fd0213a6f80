apiVersion: 1
providers:
  - name: solvent
    type: file
    options:
      path: /etc/grafana/dashboards
