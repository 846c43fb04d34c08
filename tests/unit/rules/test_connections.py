"""Services, the addresses that pods name, and NetworkPolicies."""

import pytest

from foxcore.objects.field import Field
from foxcore.pods.contacts import Mention
from tests.support.network import client, policy, server, service
from tests.support.workloads import container, findings, kube, on, rules_broken, stored, task

WEB, DB = {"matchLabels": {"app": "web"}}, {"matchLabels": {"app": "db"}}
SYSTEM = {"matchLabels": {"kubernetes.io/metadata.name": "kube-system"}}
DNS = {"to": [{"namespaceSelector": SYSTEM}], "ports": [{"port": 53, "protocol": "UDP"}]}
BLOCKED, UNPROVED = ["blocked-connection"], ["unproved-connection"]


@pytest.mark.parametrize(
    ("text", "variable", "expected"),
    [
        ("http://db:80/path", "A", [("db:80", True)]),
        ("postgres://me:pw@db.other.svc/x", "A", [("db.other.svc:5432", True)]),
        ("db", "DB_HOST", [("db", True)]),
        ("db", "NAME", []),
        ("--server-addr=db:80", "", [("db:80", True)]),
        ("redis:7", "SERVER_IMAGE", [("redis:7", False)]),
        ("curl https://db.a.svc.cluster.local./x && true", "", [("db.a.svc.cluster.local:443", False)]),
        ("# curl http://db:1\ntrue", "", []),
        ("http://db:$(PORT)", "A", [("db", False)]),
        ("http://db-{{item}}:80", "A", []),
        ("http://$HOST:80", "A", []),
        ("s3://db/key", "DATA_URL", []),
        ("db.a.svc", "no_proxy", []),
    ],
)
def test_addresses_are_read_from_text(text, variable, expected):
    found = Mention(Field.unplaced(text), variable).addresses
    assert [(str(address), is_sure) for address, is_sure in found] == expected


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, []),
        ({"targetPort": 8080}, []),
        ({"targetPort": 80}, ["no-endpoints"]),
        ({"targetPort": "apl"}, ["wrong-port"]),
        ({"protocol": "UDP"}, ["wrong-port"]),
    ],
)
def test_a_service_leads_to_a_port_of_its_pods(changes, expected):
    assert rules_broken(server(), service(**changes)) == expected


@pytest.mark.parametrize("host", ["db", "db.foxhunt", "db.foxhunt.svc", "db.foxhunt.svc.cluster.local"])
def test_each_spelling_of_a_name_leads_to_the_service(host):
    assert rules_broken(server(), service(), client(f"http://{host}:80")) == []
    assert rules_broken(server(), service(), client(f"http://{host}:8080")) == ["wrong-port"]


def test_a_name_in_the_wrong_namespace_is_pointed_home():
    [finding] = findings(server(), service(), client("http://db.default.svc"))
    assert finding.rule == "unproved-connection" and "db.foxhunt.svc" in finding.fix


@pytest.mark.parametrize(
    ("reading", "key"),
    [
        ({"envFrom": [{"configMapRef": {"name": "it"}}]}, "DB_ADDR"),
        ({"env": [{"name": "DB_ADDR", "valueFrom": {"configMapKeyRef": {"name": "it", "key": "main"}}}]}, "main"),
    ],
)
def test_an_address_from_a_config_map_counts(reading, key):
    reader = client("")
    reader["spec"]["containers"][0] |= reading
    assert rules_broken(server(), service(), reader, kube("ConfigMap", data={key: "db:81"})) == ["wrong-port"]


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ({}, []),
        ({"from": [{"podSelector": WEB}]}, []),
        ({"from": [{"podSelector": DB}]}, BLOCKED),
        ({"from": [{"podSelector": {"matchExpressions": [{"key": "x", "operator": "NotIn", "values": ["a"]}]}}]}, []),
        ({"from": [{"namespaceSelector": {}}]}, []),
        ({"from": [{"namespaceSelector": SYSTEM, "podSelector": WEB}]}, BLOCKED),
        ({"from": [{"namespaceSelector": SYSTEM}, {"podSelector": WEB}]}, []),
        ({"from": [{"ipBlock": {"cidr": "10.0.0.0/8"}}]}, UNPROVED),
        ({"ports": [{"port": 8080}]}, []),
        ({"ports": [{"port": 80}]}, BLOCKED),  # The Service's port, which a policy never sees.
        ({"ports": [{"port": "api"}]}, []),
        ({"ports": [{"port": 8000, "endPort": 8080}]}, []),
        ({"ports": [{"protocol": "UDP"}]}, BLOCKED),
        ({"ports": [{"protocol": "TCP"}]}, []),
    ],
)
def test_ingress(rule, expected):
    assert rules_broken(server(), service(), client(), policy(DB, ingress=[rule])) == expected


@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        ([], []),  # With no `policyTypes`, an empty list isolates nothing.
        ([{}], []),
        ([DNS, {"to": [{"podSelector": DB}]}], []),
        ([{"to": [{"podSelector": DB}]}], [("blocked-connection", "the cluster's DNS")]),
        ([DNS], [("blocked-connection", "the Service db")]),
        (
            [{"to": [{"podSelector": DB}, {"namespaceSelector": {"matchLabels": {"name": "kube-system"}}}]}],
            [("unproved-connection", "the cluster's DNS")],
        ),
    ],
)
def test_egress(rules, expected):
    found = findings(server(), service(), client(), policy(WEB, egress=rules))
    assert [(each.rule, each.subject) for each in found] == expected


def test_an_open_port_of_a_service_excuses_no_other():
    both = service(name="api")
    both["spec"]["ports"].append({"name": "other", "port": 81, "targetPort": 9090})
    opened = policy(DB, ingress=[{"ports": [{"port": 9090}]}])
    assert "blocked-connection" in rules_broken(server(), both, client("http://db:80"), opened)


@pytest.mark.parametrize(("port", "expected"), [(8080, []), (9090, BLOCKED)])
def test_a_headless_service_leaves_the_port_to_the_client(port, expected):
    headless = service()
    headless["spec"]["clusterIP"] = "None"
    opened = policy(DB, ingress=[{"ports": [{"port": 8080}]}])
    assert rules_broken(server(), headless, client(f"http://db:{port}"), opened) == expected


def test_what_only_another_kind_of_policy_or_the_hosts_network_could_open_is_a_warning():
    cilium, on_host = kube("CiliumNetworkPolicy", api_version="cilium.io/v2"), client()
    on_host["spec"]["hostNetwork"] = True
    closed = (server(), service(), policy({}))
    assert rules_broken(*closed, client(), cilium, external={"apiGroups": ["cilium.io"]}) == UNPROVED
    assert rules_broken(*closed, on_host) == UNPROVED


def test_policies_add_up():
    closed, opened = policy({}, name="closed"), policy(DB, ingress=[{"from": [{"podSelector": WEB}]}])
    assert rules_broken(server(), service(), client(), closed) == BLOCKED
    assert rules_broken(server(), service(), client(), closed, opened) == []


def test_one_policy_is_one_finding_for_all_that_it_stops():
    [finding] = findings(server(), service(), client(), client(name="other"), policy({}))
    assert finding.object == "NetworkPolicy/it" and "Pod/other and Pod/web" in finding.message


def test_an_address_inside_a_script_is_never_an_error():
    script = stored(task(main=container(command=["sh", "-c", "echo see http://db for more"])))
    assert rules_broken(server(), service(), script, policy({})) == UNPROVED


def test_an_outside_address_may_be_the_pod_s_own():
    assert rules_broken(client("https://web.example.org"), policy(WEB, egress=[DNS])) == UNPROVED


@pytest.mark.parametrize(
    ("to", "expected"), [({"ipBlock": {"cidr": "0.0.0.0/0"}}, []), ({"podSelector": {}}, UNPROVED)]
)
def test_only_a_block_of_addresses_opens_the_way_out_of_the_cluster(to, expected):
    assert rules_broken(client("https://web.example.org"), policy(WEB, egress=[DNS, {"to": [to]}])) == expected


def test_the_cluster_s_dns_may_have_labels_that_the_stack_does_not_know():
    dns = {"to": [{"namespaceSelector": SYSTEM, "podSelector": {"matchLabels": {"app": "coredns"}}}]}
    assert (
        rules_broken(server(), service(), client(), policy(WEB, egress=[dns, {"to": [{"podSelector": DB}]}]))
        == UNPROVED
    )


def test_a_label_that_only_the_run_knows_is_never_an_error():
    one_run = {"podSelector": {"matchLabels": {"workflows.argoproj.io/workflow": "one"}}}
    caller = stored(task(main=container(env=[{"name": "URL", "value": "http://db"}])))
    assert rules_broken(server(), service(), caller, policy(DB, ingress=[{"from": [one_run]}])) == UNPROVED


def test_a_step_must_reach_the_api_server():
    to_pods = {"to": [{"namespaceSelector": {}}]}
    [finding] = findings(stored(task(**on("small"))), policy({}, egress=[to_pods]))
    assert (finding.rule, finding.subject) == ("unproved-connection", "the API server")
    assert findings(stored(task(**on("small"))), policy({}, egress=[to_pods, {"ports": [{"port": 6443}]}])) == []
