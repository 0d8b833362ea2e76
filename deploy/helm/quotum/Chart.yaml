apiVersion: v2
name: quotum
description: Exact, durable quota decisions for SaaS back ends, over gRPC and Postgres
type: application
version: 0.2.0
appVersion: 0.2.0
# For the sleep before a server stops.
kubeVersion: ">=1.30.0-0"
