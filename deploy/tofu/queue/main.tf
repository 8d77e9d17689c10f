terraform {
  required_version = ">= 1.8"
}

locals {
  definition = jsonencode(merge(var.settings, { owner = var.owner }))
}

# Sent only when the definition changes, so that other applies leave an operator's changes alone.
# A destroy leaves the queue and its tasks in place.
resource "terraform_data" "queue" {
  triggers_replace = [var.url, var.name, local.definition]

  provisioner "local-exec" {
    # The token goes through a pipe, since other users can read a command line.
    # Only a refusal is printed, since a success may hold a webhook's secret.
    command = <<-EOT
      answer=$(printf '%s\n' "$${TIFFIN_TOKEN:+Authorization: Bearer $TIFFIN_TOKEN}" |
        curl --silent --show-error --fail-with-body --max-time 30 --retry 3 --header @- \
          --request PUT --data-raw "$DEFINITION" --url "$QUEUE_URL") || { echo "$answer"; exit 1; }
    EOT
    environment = {
      QUEUE_URL  = "${trimsuffix(var.url, "/")}/v1/queues/${var.name}"
      DEFINITION = local.definition
    }
  }
}
