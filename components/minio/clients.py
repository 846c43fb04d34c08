"""The rules for pods that use MinIO: they must speak to it as it listens, of buckets that their key may use."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from components.minio.jobs import BUCKET_JOB
from components.minio.keys import USERS
from components.minio.settings import MINIO_PASSWORD, MinioSettings, scoped_user_name
from components.site import ObjectStore
from foxcore.errors import nearest
from foxcore.objects.field import Field
from foxcore.objects.manifest import SecretRef
from foxcore.pods.contacts import BUCKET_VARIABLE, Address, BucketUse
from foxcore.pods.pod import Pod
from foxcore.rules.finding import Finding, Rule
from foxcore.rules.reach.buckets import bucket_uses
from foxcore.rules.reach.connections import UNPROVED_CONNECTION, calls_of
from foxcore.rules.reach.duties import plain_values
from foxcore.rules.reach.network import network_of, service_named
from foxcore.rules.survey import Survey
from foxcore.rules.unknowns import RUNTIME_VALUE

UNKNOWN_BUCKET = Rule(
    "unknown-bucket",
    "error",
    finds="An artifact, an artifact repository or a runner's cache names a bucket that MinIO does not have.",
    remedy="Correct the name, or add the bucket to `minio.buckets`.",
)
BUCKET_ACCESS = Rule(
    "bucket-access",
    "error",
    finds="The key that a pod gives MinIO may not read or write that bucket, is of two users, or is missing.",
    remedy="Use another bucket, or raise the key's access under `minio.buckets`.",
)
STORE_ADDRESS = Rule(
    "store-address",
    "error",
    finds="A pod speaks TLS to MinIO, which serves plain HTTP, or takes MinIO's key to a Service that is not declared.",
    remedy="Use the stack's endpoint, with `insecure: true` or `http://`.",
)
UNPROVED_BUCKET = Rule(
    "unproved-bucket",
    "warning",
    finds="A pod may be denied a bucket: its key is none of the stack's, or its variables or commands name a bucket "
    "that its key cannot use.",
    remedy="Use one of the stack's keys and buckets, or waive the finding.",
)

ROOT = "root"
_S3_URL = re.compile(r"\bs3a?://([a-z0-9][a-z0-9.-]{2,62})(?=[/\s\"']|$)")


def clients_reach_their_buckets(settings: MinioSettings, store: ObjectStore, survey: Survey) -> Iterator[Finding]:
    """An adopted MinIO has buckets, users and perhaps certificates that the stack does not know."""
    if not settings.enabled or settings.adopted:
        return
    server = _Server(settings, store, survey)
    for namespace, use in bucket_uses(survey):
        yield from server.transfer(use, namespace)
    for pod in (pod for workload in survey.workloads for pod in workload.pods):
        yield from server.own_client(pod)


@dataclass(frozen=True)
class _Server:
    settings: MinioSettings
    store: ObjectStore
    survey: Survey

    def transfer(self, use: BucketUse, namespace: str) -> Iterator[Finding]:
        location, address = use.location, use.address
        if address is None or not self._is_at(address, namespace):
            yield from self._misdirected(use, namespace)
            return
        if address.scheme == "https":
            message = f"MinIO serves plain HTTP, and {use.purpose} would be transferred over TLS."
            fix = f"Add `{'Insecure = true' if use.is_cache else 'insecure: true'}` beside it."
            yield STORE_ADDRESS.at(location["endpoint"], "insecure", message, fix)
        role = self._role(location["accessKeySecret"], namespace)
        yield from self._key(use, role, namespace)
        for bucket in filter(None, (location["bucket"], use.ignored_bucket)):
            yield from self._bucket(use, bucket, role)

    def own_client(self, pod: Pod) -> Iterator[Finding]:
        """A pod with an S3 client of its own. It is not known whether it reads or writes."""
        network = network_of(self.survey)
        transfers = {use.location["endpoint"].cause.place for use in pod.contacts.buckets}
        calls = [call for call in calls_of(pod, network) if call.at.place not in transfers]
        ours = [call for call in calls if self._is_at(call.address, pod.namespace)]
        for call in (call for call in ours if call.address.scheme == "https"):
            rule = STORE_ADDRESS if call.is_sure else UNPROVED_CONNECTION
            message = f"MinIO serves plain HTTP, and {pod.name} would speak TLS to it."
            yield rule.at(call.at, str(call.address), message, f"Write {self.store.url}.")
        # With another store at hand, a bucket may be that one's.
        if not ours or any(call.address.scheme == "https" for call in calls if call not in ours):
            return
        variables = (variable for container in pod.containers for variable in container["env"].having("valueFrom"))
        roles = {self._role(each["valueFrom"]["secretKeyRef"], pod.namespace) for each in variables} - {None}
        if not roles or ROOT in roles:
            return
        for mention in network.mentions_of(pod):
            text = mention.text.known_text
            is_name = BUCKET_VARIABLE.search(mention.variable) and re.fullmatch(r"[a-z0-9.-]+", text)
            for name in [text] if is_name else _S3_URL.findall(text):
                if all(self._access(name, role) == "none" for role in roles if role):
                    problem = "its key may not use" if name in self.settings.buckets else "MinIO does not have"
                    message = f"{pod.name} is a client of MinIO, and names the bucket {name}, which {problem}."
                    yield UNPROVED_BUCKET.at(
                        mention.text.cause, name, message, "Correct it, or change `minio.buckets`."
                    )

    def _misdirected(self, use: BucketUse, namespace: str) -> Iterator[Finding]:
        endpoint, address = use.location["endpoint"], use.address
        if namespace != self.store.namespace or not self._role(use.location["accessKeySecret"], namespace):
            return
        fix = f"Write {self.store.endpoint}."
        if endpoint.is_open:
            message = f"The endpoint of {use.purpose} is known only at run time, and cannot be checked."
            yield RUNTIME_VALUE.at(endpoint, "endpoint", message, fix)
        elif address:
            is_inside = bool(service_named(address)) or "." not in address.host.removesuffix(f".{namespace}")
            is_nowhere = is_inside and not network_of(self.survey).service_at(address, namespace)
            outcome = "no declared Service has that name" if is_nowhere else "that is not MinIO's Service"
            message = f"MinIO's key for {use.purpose} goes to {address.host}, and {outcome}."
            yield (STORE_ADDRESS if is_nowhere else UNPROVED_CONNECTION).at(endpoint.cause, address.host, message, fix)

    def _key(self, use: BucketUse, role: str | None, namespace: str) -> Iterator[Finding]:
        location = use.location
        user, password = location["accessKeySecret"], location["secretKeySecret"]
        if not (user and password) and not (location["useSDKCreds"] or location["roleARN"]):
            key = self.store.workflows_key
            fix = f"Take {key.access_field} and {key.secret_field} from the Secret {key.secret}."
            yield BUCKET_ACCESS.at(
                location, "key", f"No key is given for {use.purpose}, and MinIO serves no one without.", fix
            )
        elif role is None:
            given, other = (self._stack_value(each, namespace) for each in (user, password))
            is_wrong = given is not None and other is not None
            message = f"The access key for {use.purpose} names none of the users that the stack makes in MinIO."
            if not user.is_partly_open and not self._is_missing(user, namespace):
                yield (BUCKET_ACCESS if is_wrong else UNPROVED_BUCKET).at(
                    user or location, "key", message, "Use one of theirs."
                )
        elif (given := self._stack_value(password, namespace)) is not None and given != self._password_of(role):
            message = f"The secret key for {use.purpose} does not belong to its access key, so MinIO refuses both."
            yield BUCKET_ACCESS.at(password, "key", message, "Take both from one Secret's pair of keys.")
        elif role != ROOT and location["createBucketIfNotPresent"].is_set and use.writes:
            message = f"Argo would first try to create the bucket of {use.purpose}, which the {role}' key may not do."
            yield BUCKET_ACCESS.at(location["createBucketIfNotPresent"], "create", message, "Remove it.")

    def _bucket(self, use: BucketUse, bucket: Field, role: str | None) -> Iterator[Finding]:
        name, at = bucket.text, bucket.cause
        if bucket.is_open:
            message = f"The bucket of {use.purpose} is known only at run time, and cannot be checked."
            yield RUNTIME_VALUE.at(bucket, "bucket", message, "Take it from a parameter with a default or an `enum`.")
        elif name not in self.settings.buckets:
            if role == ROOT and use.location["createBucketIfNotPresent"].is_set:
                return
            meant = nearest(name, self.settings.buckets)
            fix = f"Did you mean {meant!r}? If not, add" if meant else "Add"
            message = f"MinIO has no bucket {name!r} for {use.purpose}."
            yield self._rule(UNKNOWN_BUCKET).at(at, name, message, f"{fix} it to `minio.buckets`.")
        elif role and role != ROOT:
            needed, given = "write" if use.writes else "read", self._access(name, role)
            if given not in (needed, "write"):
                is_read_only_cache = given == "read" and use.is_cache
                rule = UNPROVED_BUCKET if is_read_only_cache else self._rule(BUCKET_ACCESS)
                message = f"The {role}' key may not {needed} {name}, so MinIO denies {use.purpose}."
                can_have = role != "engineers" or needed == "read"
                fix = f"Use another bucket, or set `minio.buckets.{name}.{role}` to {needed}."
                yield rule.at(at, name, message, fix if can_have else "Use the workflows' key.")

    def _rule(self, certain: Rule) -> Rule:
        """If the team has replaced the Job that makes buckets and users, the settings may not say what there is."""
        replaced = (each.replaces for each in self.survey.platform.manifests if each.replaces)
        return UNPROVED_BUCKET if any(each.name == BUCKET_JOB for each in replaced) else certain

    def _is_at(self, address: Address, namespace: str) -> bool:
        service, host = network_of(self.survey).service_at(address, namespace), self.store.endpoint.partition(":")[0]
        return service is not None and (service.namespace, service.name) == service_named(Address(host, None))

    def _access(self, bucket: str, role: str) -> str:
        return str(getattr(self.settings.buckets.get(bucket), role, "none"))

    def _role(self, selector: Field, namespace: str) -> str | None:
        """By the user's name in the Secret, so that a copy of a key counts as the key."""
        secret = self.survey.inventory.declared("Secret", namespace, selector["name"].text) if selector else None
        roles = {user.name: user.role for user in USERS} | {self.settings.root_user: ROOT}
        return roles.get(plain_values(secret).get(selector["key"].text) or "") if secret else None

    def _is_missing(self, selector: Field, namespace: str) -> bool:
        """Another rule reports that."""
        inventory, name = self.survey.inventory, selector["name"].text
        keys = inventory.keys("Secret", namespace, name)
        is_there = inventory.has("Secret", namespace, name) and (keys is None or selector["key"].text in keys)
        return bool(selector) and not is_there

    def _stack_value(self, selector: Field, namespace: str) -> object:
        """What the stack itself has put under that key, if it has."""
        secret = self.survey.inventory.declared("Secret", namespace, selector["name"].text)
        is_ours = secret and any(isinstance(each.value, SecretRef) for each in secret["stringData"].entries().values())
        return secret["stringData"][selector["key"].text].value if secret and is_ours else None

    def _password_of(self, role: str) -> SecretRef:
        return SecretRef(MINIO_PASSWORD, None if role == ROOT else scoped_user_name(role))
