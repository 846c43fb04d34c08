"""An IAM key that the stack makes stops working on its last day, and nothing renews it."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from foxcore.rules.finding import Finding, Rule
from foxcore.rules.survey import Survey

KEY_EXPIRY = Rule(
    "key-expiry",
    "warning",
    finds="The registry's or the backup's key expires within 30 days. Once it has, this is an error.",
    remedy="Set a later `keyExpires`. `up` then makes a new key.",
)
_NOTICE = timedelta(days=30)


def key_lasts(section: str, expires: str | None, survey: Survey) -> Iterator[Finding]:
    """`section` is the setting that holds `keyExpires`."""
    if expires and (left := datetime.fromisoformat(expires) - datetime.now(UTC)) < _NOTICE:
        is_over = left <= timedelta()
        message = (
            f"The {section}'s key {'expired' if is_over else 'expires'} on {expires[:10]}. Pods cannot use it after."
        )
        fix = f"Set {section}.keyExpires to a later day, and run `pulumi up`: that makes a new key."
        finding = KEY_EXPIRY.about(section, survey.platform.stack_file.at(section, "keyExpires"), "", message, fix)
        yield replace(finding, severity="error") if is_over else finding
