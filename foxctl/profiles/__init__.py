import components.moved  # noqa: F401
