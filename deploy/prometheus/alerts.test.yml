# promtool test rules alerts.test.yml
# Each rule is quiet at the first time, and fires at the second.
rule_files: [alerts.yml]

tests:
  - name: one API process is enough
    interval: 1m
    input_series:
      - series: up{job="diskscape", instance="a"}
        values: 0x30
      - series: up{job="diskscape", instance="b"}
        values: 1x9 0x20
    alert_rule_test:
      - {alertname: DiskscapeDown, eval_time: 12m}
      - alertname: DiskscapeDown
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: Diskscape or its database is down, or the token has expired. Run diskscape doctor.

  - name: a pulse that stops
    interval: 1m
    input_series:
      - series: diskscape_worker_pulse_age_seconds
        values: 60x9 120+60x20
    alert_rule_test:
      - {alertname: DiskscapeWorkerStalled, eval_time: 12m}
      - alertname: DiskscapeWorkerStalled
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: Nothing is judged and no alert is sent. Check the worker, beat and Redis.

  - name: a report that waits
    interval: 1m
    input_series:
      - series: diskscape_backlog_age_seconds
        values: 0+60x30
    alert_rule_test:
      - {alertname: DiskscapeReportsWait, eval_time: 12m}
      - alertname: DiskscapeReportsWait
        eval_time: 17m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: Reports wait to be judged. Read the worker's log, or start another worker.

  - name: a host that cannot be judged
    interval: 1m
    input_series:
      - series: diskscape_backlog_failing{kind="judge-host"}
        values: 0x60
      - series: diskscape_unjudgeable_hosts
        values: 0x29 1x30
    alert_rule_test:
      - {alertname: DiskscapeWorkFails, eval_time: 45m}
      - alertname: DiskscapeWorkFails
        eval_time: 51m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: Some work keeps failing. The worker's log has the cause.

  - name: mail that stays in the outbox
    interval: 1m
    input_series:
      - series: diskscape_unsent_age_seconds
        values: 0+60x30
    alert_rule_test:
      - {alertname: DiskscapeAlertsUnsent, eval_time: 12m}
      - alertname: DiskscapeAlertsUnsent
        eval_time: 17m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: Alerts are not getting through. See the outbox on the Alerts page.

  - name: one of two subscriptions goes stale
    interval: 1m
    input_series:
      - series: diskscape_azure_stale_after_seconds
        values: 2700x90
      - series: diskscape_azure_sweep_age_seconds{subscription="a"}
        values: 0+60x90
      - series: diskscape_azure_sweep_age_seconds{subscription="b"}
        values: 600x90
    alert_rule_test:
      - {alertname: DiskscapeAzureStale, eval_time: 55m}
      - alertname: DiskscapeAzureStale
        eval_time: 62m
        exp_alerts:
          - exp_labels: {severity: warning, subscription: a}
            exp_annotations:
              summary: Subscription a is not being read. See the Status page.

  - name: some agents are silent, then all
    interval: 1m
    input_series:
      - series: diskscape_agents
        values: 3x60
      - series: diskscape_silent_agents
        values: 2x29 3x30
    alert_rule_test:
      - {alertname: DiskscapeAllAgentsSilent, eval_time: 40m}
      - alertname: DiskscapeAllAgentsSilent
        eval_time: 46m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: No agent gets through. Check the public address, its certificate and any proxy.

  - name: only production and hosts with no SID count, once each
    interval: 1m
    input_series:
      - series: diskscape_findings{sid="PRD", landscape="default", environment="production", severity="critical", instance="a"}
        values: 0x9 1x9
      - series: diskscape_findings{sid="PRD", landscape="default", environment="production", severity="critical", instance="b"}
        values: 0x9 1x9
      - series: diskscape_findings{sid="PRD", landscape="default", environment="production", severity="warning"}
        values: 5x19
      - series: diskscape_findings{sid="DEV", landscape="default", environment="development", severity="critical"}
        values: 1x19
      - series: diskscape_findings{severity="critical"}
        values: 0x9 1x9
    alert_rule_test:
      - {alertname: DiskscapeCriticalFinding, eval_time: 9m}
      - alertname: DiskscapeCriticalFinding
        eval_time: 13m
        exp_alerts:
          - exp_labels: {severity: critical, sid: PRD, landscape: default}
            exp_annotations:
              summary: PRD has a critical disk finding.
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: A host with no SID has a critical disk finding.

  - name: a system that stays unknown
    interval: 1m
    input_series:
      - series: diskscape_system_status{sid="PRD", landscape="default", environment="production", status="unknown"}
        values: 1x90
    alert_rule_test:
      - {alertname: DiskscapeSystemUnknown, eval_time: 50m}
      - alertname: DiskscapeSystemUnknown
        eval_time: 61m
        exp_alerts:
          - exp_labels: {severity: warning, sid: PRD, landscape: default}
            exp_annotations:
              summary: The disks of PRD cannot be judged. Its page says what is missing.

  - name: a report that grows old
    interval: 1m
    input_series:
      - series: diskscape_report_age_seconds{sid="PRD", landscape="default", environment="production"}
        values: 0+60x90
    alert_rule_test:
      - {alertname: DiskscapeReportOld, eval_time: 70m}
      - alertname: DiskscapeReportOld
        eval_time: 77m
        exp_alerts:
          - exp_labels: {severity: warning, sid: PRD, landscape: default}
            exp_annotations:
              summary: The status of PRD rests on an old report. Run diskscape-agent doctor on its hosts.
