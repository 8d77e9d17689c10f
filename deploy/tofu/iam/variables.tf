variable "name" {
  description = "The roles are NAME-node and NAME-fallback."
  type        = string
  default     = "tiffin"
}

variable "table_arns" {
  description = "Tiffin's two tables."
  type        = list(string)
}

variable "bucket_arn" {
  description = "The bucket of the fallback copy."
  type        = string
}

variable "bucket_prefix" {
  description = "Tiffin's fallback.s3.prefix."
  type        = string
  default     = ""
}

variable "oidc_provider_arn" {
  description = "The IAM OIDC provider of the EKS cluster."
  type        = string

  validation {
    condition     = can(regex(":oidc-provider/.+", var.oidc_provider_arn))
    error_message = "Give the provider's ARN, not the issuer's URL."
  }
}

variable "namespace" {
  description = "The Kubernetes namespace of the Helm release."
  type        = string
  default     = "tiffin"
}

variable "service_account_prefix" {
  description = "What the names of the chart's service accounts start with, before -api, -worker and -fallback."
  type        = string
  default     = "tiffin"
}
