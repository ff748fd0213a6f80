global:
  scrape_interval: 5s

scrape_configs:
  - job_name: trainer
    static_configs:
      - targets: ["trainer:9464"]
  # Each replica has an address record of its own.
  - job_name: worker
    dns_sd_configs:
      - names: [worker.]
        type: A
        port: 9464
        refresh_interval: 5s
