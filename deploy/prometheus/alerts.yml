# Example rules. Each takes the maximum over the instances, so that scraping two API processes raises one alert.
groups:
  # Diskscape cannot mail that it is down, or that its mail is stuck.
  - name: diskscape-itself
    rules:
      - alert: DiskscapeDown
        expr: absent(up{job="diskscape"} == 1)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Diskscape or its database is down, or the token has expired. Run diskscape doctor.

      - alert: DiskscapeWorkerStalled
        expr: max(diskscape_worker_pulse_age_seconds) > 120
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: Nothing is judged and no alert is sent. Check the worker, beat and Redis.

      - alert: DiskscapeReportsWait
        expr: max(diskscape_backlog_age_seconds) > 300
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Reports wait to be judged. Read the worker's log, or start another worker.

      - alert: DiskscapeWorkFails
        expr: max(diskscape_backlog_failing) + max(diskscape_unjudgeable_hosts) > 0
        for: 20m
        labels: {severity: warning}
        annotations:
          summary: Some work keeps failing. The worker's log has the cause.

      - alert: DiskscapeAlertsUnsent
        expr: max(diskscape_unsent_age_seconds) > 600
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Alerts are not getting through. See the outbox on the Alerts page.

      - alert: DiskscapeAzureStale
        expr: max by (subscription) (diskscape_azure_sweep_age_seconds) > scalar(max(diskscape_azure_stale_after_seconds))
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Subscription {{ $labels.subscription }} is not being read. See the Status page.

      - alert: DiskscapeAllAgentsSilent
        expr: max(diskscape_silent_agents) == max(diskscape_agents) > 1
        for: 15m
        labels: {severity: critical}
        annotations:
          summary: No agent gets through. Check the public address, its certificate and any proxy.

  # Diskscape mails these itself. Keep them to route them through Alertmanager too.
  - name: diskscape-landscape
    rules:
      - alert: DiskscapeCriticalFinding
        expr: max by (sid, landscape) (diskscape_findings{severity="critical", environment=~"production|"}) > 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: '{{ or $labels.sid "A host with no SID" }} has a critical disk finding.'

      - alert: DiskscapeSystemUnknown
        expr: max by (sid, landscape) (diskscape_system_status{status="unknown", environment="production"})
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: The disks of {{ $labels.sid }} cannot be judged. Its page says what is missing.

      - alert: DiskscapeReportOld
        expr: max by (sid, landscape) (diskscape_report_age_seconds{environment="production"}) > 3600
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The status of {{ $labels.sid }} rests on an old report. Run diskscape-agent doctor on its hosts.
