locals {
  keys = {
    documents = { partition = "customer_id", sort = "namespace" }
    state     = { partition = "part", sort = "sort" }
  }

  dimensions = merge([
    for table, kinds in var.capacity : {
      for kind, bounds in kinds : "${table}-${kind}" => merge(bounds, { table = table, kind = title(kind) })
    }
  ]...)
}

resource "aws_dynamodb_table" "this" {
  for_each = local.keys

  name                        = "${var.prefix}${each.key}"
  hash_key                    = each.value.partition
  range_key                   = each.value.sort
  billing_mode                = "PROVISIONED"
  read_capacity               = var.capacity[each.key].read.min
  write_capacity              = var.capacity[each.key].write.min
  deletion_protection_enabled = var.deletion_protection

  dynamic "attribute" {
    for_each = each.value
    content {
      name = attribute.value
      type = "S"
    }
  }

  ttl {
    attribute_name = "ttl"
    enabled        = true
  }

  point_in_time_recovery {
    enabled = var.point_in_time_recovery
  }

  lifecycle {
    # Otherwise an apply at the day's peak would take back what autoscaling has added.
    ignore_changes = [read_capacity, write_capacity]
  }
}

resource "aws_appautoscaling_target" "this" {
  for_each = local.dimensions

  service_namespace  = "dynamodb"
  resource_id        = "table/${aws_dynamodb_table.this[each.value.table].name}"
  scalable_dimension = "dynamodb:table:${each.value.kind}CapacityUnits"
  min_capacity       = each.value.min
  max_capacity       = each.value.max
}

resource "aws_appautoscaling_policy" "this" {
  for_each = local.dimensions

  name               = "${var.prefix}${each.key}"
  policy_type        = "TargetTrackingScaling"
  service_namespace  = "dynamodb"
  resource_id        = aws_appautoscaling_target.this[each.key].resource_id
  scalable_dimension = aws_appautoscaling_target.this[each.key].scalable_dimension

  target_tracking_scaling_policy_configuration {
    target_value = var.target_utilization
    predefined_metric_specification {
      predefined_metric_type = "DynamoDB${each.value.kind}CapacityUtilization"
    }
  }
}
