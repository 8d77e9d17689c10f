variable "url" {
  description = "Where this machine reaches Tiffin's API."
  type        = string
  default     = "http://127.0.0.1:8080"
}

variable "queues" {
  description = "By name, such as { orders = { owner = \"checkout\" } }."
  type        = map(object({ owner = string, partitions = optional(number, 8), max_age_seconds = optional(number, 300) }))
  default     = {}
}

module "queue" {
  source   = "../queue"
  for_each = var.queues

  url             = var.url
  job             = "tiffin/tiffin"
  name            = each.key
  owner           = each.value.owner
  settings        = { partitions = each.value.partitions }
  max_age_seconds = each.value.max_age_seconds
}

output "queue_alerts" {
  description = "A manifest for kubectl apply."
  value = yamlencode({
    apiVersion = "monitoring.coreos.com/v1"
    kind       = "PrometheusRule"
    metadata   = { name = "tiffin-queues", namespace = "tiffin", labels = { release = "prometheus" } }
    spec       = { groups = [for queue in module.queue : queue.rule_group] }
  })
}
