variable "prefix" {
  description = "Tiffin's store.dynamodb.table_prefix."
  type        = string
  default     = "tiffin-"
}

variable "capacity" {
  description = "The bounds of autoscaling, in capacity units. It takes minutes to react, so `min` must cover a sudden rise."
  type = object({
    documents = optional(map(object({ min = number, max = number })), {
      read  = { min = 500, max = 20000 }
      write = { min = 200, max = 10000 }
    })
    state = optional(map(object({ min = number, max = number })), {
      read  = { min = 200, max = 5000 }
      write = { min = 100, max = 5000 }
    })
  })
  default = {}

  validation {
    condition = alltrue([
      for table in values(var.capacity) :
      keys(table) == tolist(["read", "write"]) && alltrue([for bounds in values(table) : 1 <= bounds.min && bounds.min <= bounds.max])
    ])
    error_message = "A table needs `read` and `write`, each with 1 <= min <= max."
  }
}

variable "target_utilization" {
  description = "The percentage of the provisioned capacity that autoscaling keeps in use."
  type        = number
  default     = 60

  validation {
    condition     = 20 <= var.target_utilization && var.target_utilization <= 90
    error_message = "DynamoDB takes a target from 20 to 90."
  }
}

variable "deletion_protection" {
  description = "Whether DynamoDB refuses to delete the tables."
  type        = bool
  default     = true
}

variable "point_in_time_recovery" {
  description = "Continuous backups. They keep an erased customer for up to 35 days."
  type        = bool
  default     = true
}
