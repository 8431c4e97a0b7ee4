apiVersion: v2
name: assay
description: Runs plain-English tests of web apps, APIs and AI products as Kubernetes resources.
type: application
version: 0.1.0
kubeVersion: ">=1.32.0-0"
keywords: [testing, e2e, operator]
