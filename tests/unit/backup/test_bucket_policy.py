"""A bucket policy shuts out whoever it does not name. Pulumi's mocks stand in for Scaleway."""

import asyncio
import json
from contextvars import copy_context
from dataclasses import replace

import pulumi
import pytest
from pulumi.runtime import settings as runtime_settings
from pulumi.runtime.stack import run_pulumi_func

from components.backup.component import Backup
from components.backup.settings import BACKUP_PASSWORD
from components.declare import Secrets
from tests.support.stacks import prod_platform
from tests.unit.backup.test_spec import ON

ADMIN = "user_id:11111111-1111-1111-1111-111111111111"


class Scaleway(pulumi.runtime.Mocks):
    def __init__(self, deployer):
        self.deployer, self.policy = deployer, None

    def new_resource(self, args):
        self.policy = args.inputs.get("policy", self.policy)
        return f"id-of-{args.typ.rpartition(':')[2]}", args.inputs

    def call(self, args):
        return self.deployer if args.token.endswith("getApiKey") else {"accessKey": "key"}


def named_by_the_policy(deployer, settings):
    part, scaleway = prod_platform(ON | settings).backup, Scaleway(deployer)

    async def deploy():
        runtime_settings.reset_options()
        pulumi.runtime.set_mocks(scaleway, preview=False)
        await run_pulumi_func(lambda: Backup("backup", replace(part, manifests=()), Secrets({BACKUP_PASSWORD: "-"})))

    copy_context().run(asyncio.run, deploy())
    return [each["Principal"]["SCW"] for each in json.loads(scaleway.policy)["Statement"]]


@pytest.mark.parametrize(
    ("deployer", "settings", "admin"),
    [
        ({"applicationId": "ci", "userId": ""}, {}, "application_id:ci"),
        ({"applicationId": "", "userId": "owner"}, {}, "user_id:owner"),
        ({"applicationId": "ci", "userId": ""}, {"backup.admins": [ADMIN]}, ADMIN),
    ],
)
def test_it_names_the_jobs_and_the_admins_or_else_whoever_deploys(deployer, settings, admin):
    assert named_by_the_policy(deployer, settings) == [["application_id:id-of-Application"], [admin]]
