import json

import pytest

from components.backup.component import bucket_policy
from components.backup.destination import destination_of
from components.backup.jobs import Jobs
from components.backup.settings import OffSiteBackupSettings
from components.config import required_secrets
from foxcore.cost.estimate import estimate_cost
from foxcore.errors import InputError
from foxcore.rules.check import check
from foxcore.rules.place.sharing import TAKES_TURNS
from foxctl.preview.offline import offline_preview
from tests.support.stacks import find, prod_platform, write_project
from tests.support.workloads import (
    POOLS,
    REQUIRED,
    as_yaml,
    claim,
    claim_volume,
    controller,
    on,
    pod_spec,
    rules_broken,
    small_platform,
)

ON = {"backup": {"enabled": True}}
AWAKE = {"pools.ci-compile.min": 1}  # Where the notebook runs.
SMALL = {"enabled": True, "pool": "small"}
ELSEWHERE = {"enabled": True, "endpoint": "https://s3.example.org"}
NOTEBOOK = """\
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: notes, labels: {foxhunt.io/content: CONTENT}}
spec: {storageClassName: foxhunt-bssd-fr-par-2, accessModes: [MODE], resources: {requests: {storage: 5Gi}}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: notebook}
spec:
  strategy: {type: Recreate}
  selector: {matchLabels: {app: notebook}}
  template:
    metadata: {labels: {app: notebook}}
    spec:
      nodeSelector: {k8s.scaleway.com/pool-name: ci-compile, topology.kubernetes.io/zone: fr-par-2}
      volumes: [{name: home, persistentVolumeClaim: {claimName: notes}}]
      containers: [{name: main, image: "busybox:1.37", volumeMounts: [{name: home, mountPath: /home}]}]
"""
DATABASE = controller("StatefulSet", pod_spec(), "db", volumeClaimTemplates=[claim("rows", "foxhunt-bssd-fr-par-2")])


def notebook(mode="ReadWriteOnce", content="data"):
    return NOTEBOOK.replace("MODE", mode).replace("CONTENT", content)


def covered(platform):
    return [str(source) for source in platform.backup.coverage.sources]


def pod_of(platform, cron_job):
    return find(platform, "CronJob", cron_job)["spec"]["jobTemplate"]["spec"]["template"]["spec"]


def test_it_covers_all_but_caches_and_minios_disk_and_passes_the_rules():
    platform = prod_platform(ON | AWAKE, notebook(content="cache"))
    buckets = set(platform.settings.minio.buckets) - {"foxhunt-sccache"}
    claims = {"test-data-pvc", "training-data-l4-pvc", "training-data-pvc"}
    assert set(covered(platform)) == {f"bucket/{name}" for name in buckets} | {f"claim/{name}" for name in claims}
    assert (platform.backup.notes, check(platform)) == ((), [])


def test_the_job_of_a_claim_that_a_service_holds_joins_it():
    platform = prod_platform(ON | AWAKE, notebook())
    pod = pod_of(platform, "backup-claim-notes")
    [term] = pod["affinity"]["podAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"]
    assert term["labelSelector"] == {"matchLabels": {"app": "notebook"}}
    assert check(platform) == []
    [source] = [each for each in platform.backup.coverage.sources if each.name == "notes"]
    assert source.unheld.placement == {"nodeSelector": pod["nodeSelector"]}


def job_for_notes(*team, zone="fr-par-2"):
    far = {"pools.far": {"nodeType": "PRO2-XS", "zone": "fr-par-1", "min": 0, "max": 1}}
    platform = prod_platform(ON | far, as_yaml(claim("notes", f"foxhunt-bssd-{zone}"), *team))
    [source] = [each for each in platform.backup.coverage.sources if each.name == "notes"]
    return source


@pytest.mark.parametrize(
    ("kind", "fields", "joins"),
    [("Deployment", {"replicas": 1}, True), ("Deployment", {"replicas": 0}, False), ("Job", {}, False)],
)
def test_no_job_waits_beside_a_pod_that_is_not_always_there(kind, fields, joins):
    user = controller(kind, pod_spec(claim="notes", **on("platform")), **fields)
    assert ("affinity" in job_for_notes(user).placement) == joins


def test_a_job_may_go_wherever_its_service_may_even_once_that_is_stopped():
    term = {"matchExpressions": [{"key": "team", "operator": "Exists"}]}
    own = {
        "tolerations": [{"operator": "Exists"}],
        "affinity": {"nodeAffinity": {REQUIRED: {"nodeSelectorTerms": [term]}}},
    }
    assert job_for_notes(controller("Deployment", pod_spec(claim="notes", **own))).unheld.placement == own


@pytest.mark.parametrize("users", [[], [controller("Deployment", pod_spec(claim="notes"))]], ids=["idle", "held"])
@pytest.mark.parametrize("zone", ["fr-par-1", "fr-par-2"])
def test_a_teams_claim_is_reached_in_the_zone_of_its_class_and_has_its_size(users, zone):
    source = job_for_notes(*users, zone=zone)
    assert (source.placement["nodeSelector"]["topology.kubernetes.io/zone"], source.most_bytes) == (zone, 2**30)


def test_taking_turns_excuses_no_job_from_a_service_that_never_lets_go():
    job = """---
apiVersion: batch/v1
kind: Job
metadata: {name: patient}
spec:
  template:
    metadata: {labels: {foxhunt.io/takes-turns: "true"}}
    spec:
      restartPolicy: Never
      nodeSelector: {k8s.scaleway.com/pool-name: platform, topology.kubernetes.io/zone: fr-par-2}
      volumes: [{name: home, persistentVolumeClaim: {claimName: notes}}]
      containers: [{name: main, image: "busybox:1.37", volumeMounts: [{name: home, mountPath: /home}]}]
"""
    assert "[claim-conflict]" in "".join(map(str, check(prod_platform(team=notebook() + job))))


def test_a_claim_is_mounted_read_only_in_its_own_zone_and_any_name_fits():
    name = "a-long-name-" * 8 + "end"
    pool = {"nodeType": "PRO2-XS", "zone": "fr-par-1", "min": 0, "max": 1}
    platform = prod_platform(ON | {"pools.far": pool, f"volumes.{name}": {"size": "5Gi", "zone": "fr-par-1"}})
    [job] = [each.name for each in platform.manifests if each.name.startswith("backup-claim-a-long")]
    pod = pod_of(platform, job)
    assert pod["nodeSelector"] == platform.pools["far"].selector
    assert {"name": "data", "mountPath": "/data", "readOnly": True} in pod["containers"][0]["volumeMounts"]
    assert [each for each in check(platform) if each.is_error] == []


@pytest.mark.parametrize(
    ("changes", "team", "words"),
    [
        ({}, "", "of 6 of MinIO's buckets, test-data-pvc, training-data-l4-pvc and training-data-pvc."),
        ({"backup": {"enabled": True, "exclude": ["argo-logs"]}}, "", "of bucket/argo-logs (excluded)."),
        (ON | {"minio.adopted": True}, "", "bucket/foxhunt-models (MinIO is adopted)"),
        (ON, notebook("ReadWriteOncePod"), "of claim/notes (ReadWriteOncePod, and always in use)."),
        (ON | {"volumes.far": {"size": "5Gi", "zone": "fr-par-1"}}, "", "of claim/far (no pool is in fr-par-1)."),
        (ON, as_yaml(DATABASE), "of claim/rows-db-* (made by a StatefulSet)."),
    ],
)
def test_one_note_says_what_has_no_second_copy(changes, team, words):
    [note] = [note for note in prod_platform(changes, team).notes if note.startswith("No second copy")]
    assert words in note


def test_a_claim_of_the_stack_that_takes_one_pod_is_named_too():
    service = controller("Deployment", pod_spec(claim="test-data-pvc"))
    platform = prod_platform(ON | {"volumes.test-data-pvc.accessMode": "ReadWriteOncePod"}, as_yaml(service))
    assert platform.backup.coverage.uncovered == {"claim/test-data-pvc": "ReadWriteOncePod, and always in use"}


def test_a_restore_may_write_to_its_source_and_a_buckets_has_a_disk_to_do_it_from():
    platform = prod_platform(ON)
    jobs, sources = Jobs(platform.backup.settings, platform.site), platform.backup.coverage.sources
    bucket, volume = (jobs.restore(sources[index], {})["template"]["spec"] for index in (0, -1))
    assert "scratch" in [each["name"] for each in bucket["volumes"]]
    assert platform.site.store.backup_keys["write"].secret_key_ref["name"] in json.dumps(bucket["containers"][0]["env"])
    assert {"name": "data", "mountPath": "/data"} in volume["containers"][0]["volumeMounts"]


def test_a_job_has_the_disk_and_the_rights_that_its_work_needs():
    platform = small_platform(minio={"pool": "small", "volume": "cache", "buckets": {"models": {}}}, backup=SMALL)

    def needs(cron_job):
        template = find(platform, "CronJob", cron_job)["spec"]["jobTemplate"]["spec"]["template"]
        disks = {each["name"] for each in template["spec"]["volumes"] if "emptyDir" not in each}
        return (
            disks,
            template["spec"]["securityContext"]["runAsUser"] == 0,
            TAKES_TURNS in template["metadata"]["labels"],
        )

    assert needs("backup-buckets") == ({"scratch"}, False, False)
    assert needs("backup-claim-data") == ({"data"}, True, True)
    assert needs("backup-drill") == ({"scratch"}, True, False)


@pytest.mark.parametrize(("zone", "pool"), [("fr-par-2", "single"), ("fr-par-1", "awake")])
def test_an_idle_claims_job_takes_the_backups_pool_or_else_one_that_has_a_node(zone, pool):
    far = {"nodeType": "PRO2-XS", "zone": "fr-par-1", "max": 1}
    pools = POOLS | {"asleep": far | {"min": 0}, "awake": far | {"min": 1}}
    volumes = {"data": {"size": "1Gi", "zone": zone}}
    platform = small_platform(pools=pools, volumes=volumes, backup=SMALL | {"pool": "single"})
    assert pod_of(platform, "backup-claim-data")["nodeSelector"] == platform.pools[pool].selector


def test_a_service_holds_each_of_its_claims():
    service = controller("Deployment", pod_spec(volumes=[claim_volume(name, name) for name in ("data", "cache")]))
    sources = small_platform(service, backup=SMALL).backup.coverage.sources
    assert ["podAffinity" in each.placement.get("affinity", {}) for each in sources] == [True, True]


def test_a_key_that_has_expired_is_found_while_the_backup_is_on():
    expired = SMALL | {"keyExpires": "2020-01-01T00:00:00Z"}
    assert rules_broken(backup=expired) == ["key-expiry"] and rules_broken(backup=expired | {"enabled": False}) == []


@pytest.mark.parametrize(
    ("settings", "zone", "region"),
    [
        ({}, "fr-par-2", "nl-ams"),
        ({}, "nl-ams-1", "fr-par"),
        ({"endpoint": "https://s3.eu-west-3.example.org"}, "fr-par-2", "eu-west-3"),
        ({"endpoint": "https://s3.eu-west-3.example.org", "region": "other"}, "fr-par-2", "other"),
        (ELSEWHERE, "fr-par-2", "us-east-1"),
    ],
)
def test_the_region_is_not_the_clusters_and_is_read_from_an_endpoint(settings, zone, region):
    assert destination_of(OffSiteBackupSettings.model_validate(settings), zone).region == region


def test_a_misspelt_exclusion_is_pointed_out():
    [note] = prod_platform({"backup": {"enabled": True, "exclude": ["argo-log"]}}).backup.notes
    assert "Did you mean 'argo-logs'" in note


def test_minios_own_copy_counts_and_is_said_to_be_in_clear():
    copy = {"endpoint": "https://s3.example.org", "bucket": "copy", "secret": "key", "buckets": ["foxhunt-models"]}
    notes = "\n".join(prod_platform({"minio.backup": copy}).notes)
    assert ("uploads foxhunt-models in clear" in notes, "5 of MinIO's buckets" in notes) == (True, True)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"region": "fr-par"}, "The cluster is in this region"),
        ({"region": "us-east-1"}, "Scaleway's regions are"),
        ({"importId": "nl-ams/foxhunt-backup"}, "Set projectId too"),
        ({"importId": "pl-waw/foxhunt-backup"}, "name another bucket"),
        (ELSEWHERE | {"keepVersionsDays": 3}, "With `endpoint` it makes none"),
        ({"endpoint": "http://minio.foxhunt:9000"}, "the stack's own MinIO"),
        ({"folder": "../up"}, "is not a path"),
    ],
)
def test_settings_that_cannot_work_are_refused(settings, words):
    with pytest.raises(InputError, match=words):
        prod_platform({"backup": {"enabled": True, **settings}})


def test_only_an_endpoint_needs_a_key_and_has_no_list_price():
    own, elsewhere = prod_platform(ON), prod_platform({"backup": ELSEWHERE})
    assert required_secrets(own.settings).keys() - required_secrets(prod_platform().settings) == {"backupPassword"}
    added = required_secrets(elsewhere.settings).keys() - required_secrets(own.settings)
    assert added == {"backupAccessKey", "backupSecretKey"}
    [item] = [each for each in estimate_cost(own).items if each.name == "backup"]
    gb = (150 + 500 + 100 + 50) * 2**30 / 10**9
    assert item.idle.eur == round(gb * 730 * 0.000022 + gb * 1.25 * 52 / 12 * 0.01, 2)
    assert estimate_cost(elsewhere).unknown_prices == ["prices.objectGbHourlyEur", "prices.objectReadGbEur"]


def test_the_stacks_own_bucket_is_kept_and_in_a_project_of_its_own(tmp_path):
    preview = offline_preview(write_project(tmp_path, ON))
    ours = {each.type.rpartition(":")[2]: each for each in preview.resources if ":Backup$scaleway" in each.urn}
    bucket = ours["Bucket"]
    assert (bucket.inputs["region"], bucket.inputs["versioning"]) == ("nl-ams", {"enabled": True})
    assert (bucket.request.protect, bucket.request.retainOnDelete) == (True, True)
    assert ours["Project"].urn in bucket.dependencies
    assert ours["BucketPolicy"].urn in ours["ApiKey"].dependencies


def test_the_jobs_key_is_allowed_nothing_that_erases_a_version():
    jobs, admins = json.loads(bucket_policy("vault", "1234", ["user_id:5678"]))["Statement"]
    assert (jobs["Principal"], admins["Principal"]) == ({"SCW": ["application_id:1234"]}, {"SCW": ["user_id:5678"]})
    changing = {action for action in jobs["Action"] if not action.startswith(("s3:Get", "s3:List"))}
    assert changing == {"s3:PutObject", "s3:DeleteObject", "s3:AbortMultipartUpload"}
