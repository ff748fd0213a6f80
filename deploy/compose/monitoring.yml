# Prometheus, and Grafana with Solvent's dashboard. Both listen on loopback, with no login.
services:
  prometheus:
    image: ${SOLVENT_PROMETHEUS_IMAGE:-prom/prometheus:v3.5.0}
    command:
      - --config.file=/etc/prometheus/prometheus.yml
      - --storage.tsdb.path=/prometheus
    ports:
      - 127.0.0.1:${SOLVENT_PROMETHEUS_PORT:-9090}:9090
    volumes:
      - ./deploy/monitoring/prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - metrics:/prometheus
    restart: unless-stopped

  grafana:
    image: grafana/grafana:12.1.0
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_BASIC_ENABLED: "false"
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/solvent.json
    ports:
      - 127.0.0.1:${SOLVENT_GRAFANA_PORT:-3000}:3000
    volumes:
      - ./deploy/monitoring/grafana-source.yml:/etc/grafana/provisioning/datasources/solvent.yml:ro
      - ./deploy/monitoring/grafana-provider.yml:/etc/grafana/provisioning/dashboards/solvent.yml:ro
      - ./deploy/monitoring/dashboard.json:/etc/grafana/dashboards/solvent.json:ro
    restart: unless-stopped

volumes:
  metrics:
