apiVersion: v2
name: gitlab-runner
version: 0.0.0-stand-in
description: The sandbox's stand-in for the gitlab-runner chart. It reads the values that place and configure its pods.
