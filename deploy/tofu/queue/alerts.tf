locals {
  labels   = "job=${jsonencode(var.job)}, queue=\"${var.name}\""
  selector = "{${local.labels}}"

  alerts = {
    TiffinQueueLate = {
      expr    = "max by (job, queue) (tiffin:queue_age:seconds${local.selector}) > ${var.max_age_seconds}"
      wait    = "2m"
      summary = "The oldest task of ${var.name} has waited {{ $value | humanizeDuration }}"
    }
    TiffinQueueLowLate = {
      expr    = "max by (job, queue) (tiffin_queue_waiting_age_seconds{${local.labels}, priority=\"low\"}) > ${var.max_low_age_seconds}"
      wait    = "5m"
      summary = "The oldest low task of ${var.name} has waited {{ $value | humanizeDuration }}"
    }
    TiffinQueueBacklog = {
      expr    = "max by (job, queue) (tiffin_queue_backlog${local.selector}) > ${var.max_backlog}"
      wait    = "5m"
      summary = "${var.name} has {{ $value | humanize }} tasks waiting"
    }
    TiffinQueueDelayed = {
      expr    = "max by (job, queue) (tiffin_queue_delayed${local.selector}) > ${var.max_delayed}"
      wait    = "5m"
      summary = "${var.name} has {{ $value | humanize }} delayed tasks"
    }
    TiffinQueueDeadLetters = {
      # increase() extrapolates, and would make 5 dead letters a little more than 5.
      expr    = "floor(sum by (job, queue) (tiffin:dead_letters:increase15m${local.selector})) > ${var.max_dead_letters}"
      wait    = "0s"
      summary = "${var.name} has new dead letters"
    }
  }

  group = {
    name = "tiffin-queue-${var.name}"
    rules = concat(
      # Turns the fleet's default thresholds off for this queue.
      [{ record = "tiffin:queue_has_own_alerts", expr = "vector(1)", labels = { job = var.job, queue = var.name } }],
      [for name, alert in local.alerts : {
        alert       = name
        expr        = alert.expr
        "for"       = alert.wait
        labels      = { owner = var.owner, severity = var.severity }
        annotations = { summary = alert.summary, runbook_url = "${var.runbook_url}#${lower(name)}" }
      }]
    )
  }
}

output "rule_group" {
  description = "The queue's alerts, as one entry of a rule file's or a PrometheusRule's `groups`."
  value       = local.group
}

output "rules" {
  description = "The same as a whole rule file."
  value       = yamlencode({ groups = [local.group] })
}
