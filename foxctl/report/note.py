"""Keeps one note on the merge request up to date."""

import hashlib
from collections.abc import Mapping

import gitlab
from requests import RequestException  # type: ignore[import-untyped,unused-ignore]

from foxcore.errors import InputError
from foxctl.report.markdown import markdown
from foxctl.report.review import Review

NOTE_LIMIT = 1_000_000
"""GitLab's limit, in characters. Counting bytes stays below it."""
TOKEN_VARIABLE = "GITLAB_TOKEN"
_PLACE_VARIABLES = ("CI_SERVER_URL", "CI_MERGE_REQUEST_PROJECT_ID", "CI_MERGE_REQUEST_IID")


def post_note(review: Review, environment: Mapping[str, str]) -> str:
    """Returns what it did, in a sentence."""
    if missing := [name for name in (TOKEN_VARIABLE, *_PLACE_VARIABLES) if not environment.get(name, "").strip()]:
        return f"No note was posted, as {missing[0]} is not set."
    token, server, project, iid = (environment[name].strip() for name in (TOKEN_VARIABLE, *_PLACE_VARIABLES))
    marker = f"\n<!-- foxctl report {hashlib.sha256(review.stack.encode()).hexdigest()[:12]} -->"
    body = markdown(review, NOTE_LIMIT - len(marker)) + marker

    client = gitlab.Gitlab(server, private_token=token, timeout=60, keep_base_url=True)
    try:
        client.auth()
        assert client.user
        notes = client.projects.get(project, lazy=True).mergerequests.get(iid, lazy=True).notes
        # Someone else's note can hold the marker too, when it quotes the report.
        ours = [
            note
            for note in notes.list(iterator=True, per_page=100, sort="asc")
            if note.author["id"] == client.user.id and note.body.rstrip().endswith(marker.strip())
        ]
        if not ours:
            notes.create({"body": body})
            return f"Posted the report on merge request !{iid}."
        if ours[0].body != body:
            notes.update(ours[0].id, {"body": body})
        for twin in ours[1:]:  # Two pipelines posted at the same moment.
            twin.delete()
        return f"Updated the report on merge request !{iid}."
    except gitlab.GitlabError as error:
        raise InputError(
            f"GitLab answered {error.response_code} to posting on merge request !{iid}. "
            f"{TOKEN_VARIABLE} must be an access token with the api scope and at least the Reporter role."
        ) from None
    except (RequestException, UnicodeError) as error:  # Their messages can quote the token.
        raise InputError(f"Could not reach GitLab at {server}: {type(error).__name__}.") from None
