"""The files that a pipeline keeps: the report, and what GitLab shows in the merge request with no token."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath

from foxcore.errors import InputError
from foxcore.objects.manifest import Json
from foxctl.report.markdown import markdown
from foxctl.report.review import Review


def write_artifacts(review: Review, folder: Path, others: Sequence[Review] = ()) -> None:
    """GitLab takes one file of each kind from a job, so the reviews of `others` stacks go into the same."""
    reviews = [review, *others]
    issues = {issue["fingerprint"]: issue for each in reviews for issue in _code_quality(each)}
    has_failed = any(each.errors or each.error_findings for each in reviews)
    files = {
        "report.md": "\n".join(map(markdown, reviews)),
        "code-quality.json": json.dumps(list(issues.values()), indent=2),
        # GitLab shows a report with no counts as one that failed, and zeros as "no change".
        "counts.json": json.dumps({} if has_failed else _counts(reviews)),
    }
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name, text in files.items():
            (folder / name).write_text(text, encoding="utf-8")
    except OSError as error:
        raise InputError(f"Cannot write the report to {folder}: {error.strerror}.") from None


def _counts(reviews: list[Review]) -> Json:
    """In the form of GitLab's Terraform widget, where a replacement is a creation and a deletion."""
    counts = sum((review.counts for review in reviews), Counter[str]())
    return {
        "create": counts["create"] + counts["replace"],
        "update": counts["update"] + counts["import"] + counts["same"],
        "delete": counts["delete"] + counts["replace"],
    }


def _code_quality(review: Review) -> Iterator[Json]:
    seen: Counter[str] = Counter()
    for finding in review.findings:
        path = str(PurePosixPath(review.project_folder, finding["file"]))
        # With no line in it, a finding keeps its fingerprint when the file is edited above it.
        cause = json.dumps([finding["rule"], path, finding["message"]])
        seen[cause] += 1
        yield {
            "check_name": finding["rule"],
            "description": f"{finding['message']} Fix: {finding['fix']}",
            "severity": "blocker" if finding["severity"] == "error" else "minor",
            "fingerprint": hashlib.sha256(f"{cause}{seen[cause]}".encode()).hexdigest(),
            "location": {"path": path, "lines": {"begin": finding["line"]}},
        }
