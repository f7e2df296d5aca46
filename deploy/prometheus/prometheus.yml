# An example. Make the token with: diskscape token create --role viewer --name prometheus
rule_files:
  - alerts.yml

scrape_configs:
  # The rules go by this job's name. Every API process gives the same figures, so one address is enough.
  - job_name: diskscape
    scrape_interval: 1m
    scheme: https
    authorization:
      credentials_file: diskscape.token
    static_configs:
      - targets: [diskscape.example.com]
