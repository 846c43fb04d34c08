"""For test_each_rule.py: what breaks each rule about reaching data, what does not, and the settings of both."""

from tests.support.network import WITH_MINIO, client, key_in, location, policy, server, service, transferring
from tests.support.workloads import as_yaml, kube


def served(*more):
    return as_yaml(server(), service(), *more)


def reader_key(**changes):
    data = {"access-key": "foxhunt-engineers", "secret-key": ""} | changes
    return kube("Secret", "minio-reader", stringData={key: value for key, value in data.items() if value is not None})


def uploads(*locations):
    return (*map(transferring, locations), WITH_MINIO)


CASES = {
    "no-endpoints": (*(as_yaml(server(), service(app)) for app in ("bd", "db")), {}),
    "wrong-port": (served(client("http://db:81")), served(client()), {}),
    "blocked-connection": (served(client(), policy({})), served(client(), policy({}, ingress=[{}])), {}),
    "unproved-connection": (served(client("http://bd")), served(client()), {}),
    "ignored-bucket": uploads(location(endpoint=None), location()),
    "broken-replacement": (reader_key(**{"access-key": None}), reader_key(), WITH_MINIO),
    "weaker-replacement": (reader_key(**{"access-key": "me"}), reader_key(), WITH_MINIO),
    "unknown-bucket": uploads(location("foxhunt-modls"), location()),
    "bucket-access": uploads(location("foxhunt-training-data"), location()),
    "store-address": uploads(location(insecure=None), location()),
    "unproved-bucket": uploads(location(**key_in("minio-workflows")), location()),
}
