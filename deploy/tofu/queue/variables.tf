variable "url" {
  description = "An api node or its gateway. The token comes from TIFFIN_TOKEN, so that it stays out of the state."
  type        = string
}

variable "name" {
  description = "The queue's name."
  type        = string

  validation {
    condition     = can(regex("^[a-z0-9][a-z0-9_.-]{0,63}$", var.name))
    error_message = "A queue's name is up to 64 of a-z, 0-9, '_', '.' and '-', and starts with a letter or a digit."
  }
}

variable "owner" {
  description = "The team that gets the queue's alerts."
  type        = string

  validation {
    # Prometheus would run braces in a label as a template.
    condition     = can(regex("^[^{}]{1,100}$", var.owner))
    error_message = "An owner is 1 to 100 characters, without braces."
  }
}

variable "settings" {
  description = "Further fields of PUT /v1/queues/{queue}, such as partitions or timeout."
  type        = any
  default     = {}
}

variable "job" {
  description = "The fleet's Prometheus job. Under the Helm chart it is NAMESPACE/NAME."
  type        = string
  default     = "tiffin"
}

variable "max_age_seconds" {
  description = "Alert when the oldest task has waited longer. Tasks of low priority don't count."
  type        = number
  default     = 300
}

variable "max_low_age_seconds" {
  description = "Alert when the oldest task of low priority has waited longer."
  type        = number
  default     = 21600
}

variable "max_backlog" {
  description = "Alert when more tasks wait. Keep it below settings.max_backlog, where submits are refused."
  type        = number
  default     = 100000
}

variable "max_delayed" {
  description = "Alert when more tasks are delayed. Keep it below settings.max_delayed, where delayed submits are refused."
  type        = number
  default     = 5000000
}

variable "max_dead_letters" {
  description = "Alert when more tasks die within 15 minutes."
  type        = number
  default     = 0
}

variable "severity" {
  description = "Whether these alerts are a `page` or a `ticket`."
  type        = string
  default     = "page"

  validation {
    condition     = contains(["page", "ticket"], var.severity)
    error_message = "The severity is page or ticket."
  }
}

variable "runbook_url" {
  description = "Where your copy of docs/runbook.md can be read."
  type        = string
  default     = "docs/runbook.md"
}
