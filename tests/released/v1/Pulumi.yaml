name: foxhunt
description: A GPU training and CI platform on Scaleway Kapsule
runtime:
  name: python
  options:
    toolchain: pip
    virtualenv: .venv
config:
  # A resource with no provider would go to whichever cluster the operator last used.
  pulumi:disable-default-providers:
    value: [kubernetes]
