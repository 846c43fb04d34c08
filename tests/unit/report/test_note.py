from dataclasses import replace

import pytest

from foxcore.errors import InputError
from foxctl.report.change import Change, ResourceState
from foxctl.report.note import post_note
from foxctl.report.review import Review
from tests.support.gitlab import BOT, SOMEONE_ELSE, stand_in_gitlab

URN = "urn:pulumi:prod::foxhunt::kubernetes:core/v1:ConfigMap::foxhunt/"
QUIET = Review("prod")
DELETING = Review("prod", changes=[Change(f"{URN}settings", "delete", ResourceState({}))])


@pytest.fixture
def gitlab():
    with stand_in_gitlab() as server:
        yield server


@pytest.mark.parametrize("others", [0, 250])
def test_posting_twice_leaves_one_note_on_whichever_page_it_is(gitlab, others):
    def chatter():
        for number in range(others):
            gitlab.add_note(f"Comment {number}", SOMEONE_ELSE)

    chatter()
    post_note(QUIET, gitlab.variables)
    chatter()
    post_note(DELETING, gitlab.variables)

    [report] = gitlab.reports
    assert report.startswith("## Blocked") and len(gitlab.notes) == 2 * others + 1


def test_someone_elses_copy_of_the_report_is_left_alone(gitlab):
    post_note(QUIET, gitlab.variables)
    copy = gitlab.add_note(gitlab.notes.pop()["body"], SOMEONE_ELSE)

    post_note(DELETING, gitlab.variables)

    assert copy["body"].startswith("**No change**") and len(gitlab.reports) == 1


def test_a_twin_from_a_race_is_removed_and_another_stacks_note_is_kept(gitlab):
    post_note(QUIET, gitlab.variables)
    gitlab.add_note(gitlab.reports[0], BOT)
    post_note(replace(QUIET, stack="staging"), gitlab.variables)

    post_note(DELETING, gitlab.variables)

    prod, staging = gitlab.reports
    assert prod.startswith("## Blocked") and "`staging`" in staging


def test_a_report_past_gitlabs_limit_is_cut_and_keeps_its_risks(gitlab):
    many = [Change(f"{URN}{'é' * 200}{number}", "create", None, ResourceState({})) for number in range(6000)]

    post_note(replace(DELETING, changes=[*many, *DELETING.changes]), gitlab.variables)

    [report] = gitlab.reports
    assert 990_000 < len(report.encode()) <= 1_000_000
    assert "**Delete** `ConfigMap/settings`" in report and "Cut to fit" in report


def test_with_no_token_nothing_is_posted(gitlab):
    assert "GITLAB_TOKEN is not set" in post_note(QUIET, gitlab.variables | {"GITLAB_TOKEN": ""})
    assert gitlab.notes == []


def test_a_refused_token_is_explained_and_not_quoted(gitlab):
    with pytest.raises(InputError, match=r"401 .* api scope") as raised:
        post_note(QUIET, gitlab.variables | {"GITLAB_TOKEN": "an-expired-token"})
    assert "an-expired-token" not in str(raised.value)
