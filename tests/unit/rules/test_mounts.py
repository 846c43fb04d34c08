"""A pod can have its volume, and still not get at the data."""

import pytest

from tests.support.workloads import (
    HERE,
    claim,
    claim_volume,
    container,
    findings,
    kube,
    on,
    pod,
    stored,
    task,
    verdicts,
)

ZONAL = f"foxhunt-bssd-{HERE}"
MOUNT = {"name": "volume", "mountPath": "/data"}
DEVICE = {"name": "volume", "devicePath": "/dev/data"}
SETTINGS = kube("ConfigMap", "settings", data={"app.conf": "a"}, binaryData={"logo": "YQ=="})


@pytest.mark.parametrize("mode", [None, "Filesystem", "Block"])
@pytest.mark.parametrize("use", [{"volumeMounts": [MOUNT]}, {"volumeDevices": [DEVICE]}], ids=["mount", "device"])
def test_a_claim_is_used_as_its_mode_says(mode, use):
    user = pod(container(**use), volumes=[claim_volume("mine")], **on("small"))
    agree = (mode == "Block") == ("volumeDevices" in use)

    found = verdicts(user, claim("mine", ZONAL, volumeMode=mode))

    assert found == ([] if agree else [("volume-mode", "error", "mine")])


@pytest.mark.parametrize(
    ("path", "items", "is_there"),
    [
        ("app.conf", None, True),
        ("logo", None, True),
        ("app.cnf", None, False),
        ("app", None, False),
        ("etc/main.conf", [{"key": "app.conf", "path": "etc/main.conf"}], True),
        ("etc/", [{"key": "app.conf", "path": "etc/main.conf"}], True),
        ("app.conf", [{"key": "app.conf", "path": "etc/main.conf"}], False),
    ],
)
def test_a_sub_path_is_a_file_of_its_config_map(path, items, is_there):
    volume = {"name": "volume", "configMap": {"name": "settings", "items": items}}
    user = pod(container(volumeMounts=[MOUNT | {"subPath": path}]), volumes=[volume])

    assert verdicts(user, SETTINGS) == ([] if is_there else [("unusable-mount", "warning", path)])


def test_a_sub_path_of_a_secret_is_judged_where_its_keys_are_known():
    user = stored(
        task(main=container(volumeMounts=[MOUNT | {"subPath": "id"}])),
        volumes=[{"name": "volume", "secret": {"secretName": "ssh"}}],
    )

    assert findings(user, external={"secrets": ["ssh"]}) == []
    [finding] = findings(user, external={"secrets": [{"name": "ssh", "keys": ["id_rsa"]}]})
    assert "Secret/ssh has no file id" in finding.message


@pytest.mark.parametrize(
    ("context", "mount", "others", "may_be_denied"),
    [
        ({"runAsUser": 1000}, {}, {}, True),
        ({"runAsUser": 1000, "fsGroup": 1000}, {}, {}, False),
        ({"runAsUser": 1000}, {"readOnly": True}, {}, False),
        ({"runAsUser": 0}, {}, {}, False),
        ({}, {}, {}, False),
        (
            {"runAsUser": 1000},
            {},
            {"initContainers": [container("chown", volumeMounts=[MOUNT], securityContext={"runAsUser": 0})]},
            False,
        ),
    ],
)
def test_a_user_other_than_root_needs_to_be_given_the_disk(context, mount, others, may_be_denied):
    main = container(volumeMounts=[MOUNT | mount])
    user = pod(main, volumes=[claim_volume("data")], securityContext=context, **on("small"), **others)

    assert verdicts(user) == [("unusable-mount", "warning", "data")] * may_be_denied


@pytest.mark.parametrize(
    ("context", "mode", "is_denied"),
    [
        ({"runAsUser": 1000}, 0o400, True),
        ({"runAsUser": 1000}, 0o440, False),
        ({"runAsUser": 1000, "fsGroup": 1000}, 0o400, False),
        ({}, 0o400, False),
    ],
)
def test_or_files_that_only_root_may_read(context, mode, is_denied):
    volume = {"name": "volume", "configMap": {"name": "settings", "defaultMode": mode}}
    user = pod(container(volumeMounts=[MOUNT]), volumes=[volume], securityContext=context)

    assert verdicts(user, SETTINGS) == [("unusable-mount", "warning", "volume")] * is_denied


def test_a_pods_own_claim_is_not_taken_for_a_declared_one_of_its_volumes_name():
    template = {"spec": claim("", ZONAL)["spec"]}
    volume = {"name": "volume", "ephemeral": {"volumeClaimTemplate": template}}
    user = pod(container(volumeMounts=[MOUNT]), volumes=[volume], **on("small"))

    assert verdicts(user, claim("volume", ZONAL, volumeMode="Block")) == []
