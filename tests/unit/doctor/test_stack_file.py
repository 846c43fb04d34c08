"""What doctor keeps in the stack file, and what it takes out."""

from foxcore.rules.check import check
from foxctl.live.state import StackState
from tests.support.clinic import CLUSTER, checks
from tests.support.live import thing, workload


def test_a_cluster_past_its_support_keeps_its_import_id(clinic):
    cluster = {"version": "1.34", "importId": CLUSTER, "network": {"name": "net", "importId": CLUSTER}}
    commands = str(clinic.finding("import-ids", cluster=cluster).commands)
    assert "cluster.network.importId" in commands and "cluster.importId" not in commands


def test_what_the_stack_declares_leaves_external_and_is_imported_if_the_state_lacks_it(clinic):
    account = thing("v1", "ServiceAccount", "builder")
    options = {
        "manifests": {"team.yaml": "{apiVersion: v1, kind: ServiceAccount, metadata: {name: builder}}"},
        "external": {"serviceAccounts": ["other", "builder"]},
    }
    [found] = clinic.findings(account, **options)
    assert found.check == "external-entry" and "external.serviceAccounts[1]" in found.commands[0]

    def without_it(state):
        return StackState(tuple(each for each in state.resources if each.kind != "ServiceAccount"))

    assert checks(clinic.findings(account, state=without_it, **options))[:3] == [
        "external-entry",
        "orphan",
        "unfinished",
    ]


def test_only_the_waivers_that_match_nothing_are_removed_and_the_last_first(clinic):
    manifests = {"web.yaml": str(workload("Deployment", "web", "nowhere"))}
    [needed] = [each.waiver("Soon.") for each in check(clinic.case(manifests=manifests).platform) if each.is_error]
    spent = [needed | {"object": f"Deployment/{name}"} for name in "ab"]
    found = clinic.finding("spent-waiver", manifests=manifests, waivers=[spent[0], needed, spent[1]])
    assert found.commands == ["pulumi config rm-all --stack=prod --path 'waivers[2]' 'waivers[0]'"]
