"""Go's regular expressions, which the runner and Argo use. RE2 has the same syntax, and never backtracks."""

import re
from typing import Protocol


class Pattern(Protocol):
    def search(self, text: str) -> object: ...


def compile_go_pattern(text: str) -> Pattern:
    """Raises re.error for what Go refuses."""
    import re2  # type: ignore[import-untyped]

    options = re2.Options()
    options.log_errors = False
    try:
        pattern: Pattern = re2.compile(text, options)
    except re2.error as error:
        raise re.error(error.args[0].decode(errors="replace")) from None
    return pattern
