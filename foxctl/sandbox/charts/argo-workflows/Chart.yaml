apiVersion: v2
name: argo-workflows
version: 0.0.0-stand-in
description: The sandbox's stand-in for the argo-workflows chart. It reads the values that place and configure its pods.
