from components.declare import KubernetesComponent


class Minio(KubernetesComponent):
    """The object store, its keys and its buckets."""
