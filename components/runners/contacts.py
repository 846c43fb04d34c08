"""What a runner's jobs connect to: the bucket of their cache, and the server that they clone from."""

from components.runners.pods import Runner
from foxcore.pods.contacts import BucketUse, Contacts, Mention, may_name_a_place


def contacts_of_jobs(runner: Runner) -> Contacts:
    """The manager signs a URL with the key, and the job's own pod makes the transfer."""
    entry = runner.entry
    mentions = [Mention(url, "URL") for url in [entry["clone_url"] or runner.values["gitlabUrl"]] if url]
    for variable in entry["environment"]:
        name, _, value = variable.text.partition("=")
        if may_name_a_place(value, name):
            mentions.append(Mention(variable.holding(value), name))
    s3, secret = entry["cache"]["s3"], runner.values["runners"]["cache"]["secretName"]
    if entry["cache"]["Type"].text != "s3" or not s3["ServerAddress"]:
        return Contacts(tuple(mentions))
    location = {"endpoint": s3["ServerAddress"], "bucket": s3["BucketName"], "insecure": s3["Insecure"]}
    if secret and not s3["AccessKey"]:
        location["accessKeySecret"] = secret.holding({"name": secret, "key": "accesskey"})
        location["secretKeySecret"] = secret.holding({"name": secret, "key": "secretkey"})
    else:
        location["useSDKCreds"] = s3.holding(True)  # The key is given in a way that the rules do not follow.
    cache = BucketUse(f"the cache of runner {runner.release.name}", s3.holding(location), writes=True, is_cache=True)
    return Contacts(tuple(mentions), (cache,))
