output "arns" {
  description = "The tables, for the iam module."
  value       = [for table in aws_dynamodb_table.this : table.arn]
}

output "prefix" {
  description = "Tiffin's store.dynamodb.table_prefix."
  value       = var.prefix
}
