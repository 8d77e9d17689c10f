apiVersion: v2
name: tiffin
description: Tasks on Kafka and customer metadata on DynamoDB
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.27.0-0"
