# Example alert rules for Prometheus. They expect a scrape job named supportkb.
groups:
  - name: supportkb
    rules:
      - alert: SupportkbDown
        expr: up{job="supportkb"} == 0 or supportkb_healthy == 0
        for: 2m
        annotations:
          summary: The server refuses calls or does not answer. Read its last events.
      - alert: SupportkbLogFails
        expr: increase(supportkb_log_failures_total[10m]) > 0
        annotations:
          summary: Events could not be written, so their calls were refused. Check the log's disk.
      - alert: SupportkbArticlesStale
        expr: supportkb_reload_age_seconds > 600
        annotations:
          summary: The data folder has not been read for ten minutes. Run supportkb check.
      - alert: SupportkbArticlesFaulty
        expr: supportkb_articles{state="faulty"} > 0
        for: 1h
        annotations:
          summary: Some files or articles cannot be served. Run supportkb check.
      - alert: SupportkbKeysStale
        expr: supportkb_keys_age_seconds > 3600
        annotations:
          summary: The sign-in keys are an hour old. Read the journal of supportkb-keys.service.
      - alert: SupportkbSourceStale
        expr: supportkb_source_age_seconds > 86400
        annotations:
          summary: A source has not been pulled whole for a day. Read the journal of supportkb-pull.service.
      - alert: SupportkbSlow
        expr: histogram_quantile(0.99, rate(supportkb_request_duration_seconds_bucket[5m])) > 1
        for: 10m
        annotations:
          summary: One request in a hundred takes over a second. Add a replica or lower a quota.
