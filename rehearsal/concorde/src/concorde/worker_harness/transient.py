"""Which errors of a model's service may pass if one waits."""

import re

LASTING = r"quota|billing|balance|out of budget|usage.?limit"
PASSING = (
    r"\b(429|50[0234]|529)\b|(rate|concurrency).?limit|too many requests|overloaded|unavailable|(retry|again) later"
    r"|connection.?(error|refused|reset|closed|lost)|econnreset|fetch failed|stream (ended|closed|failed)|timed? out"
)


def transient(message: str | None) -> bool:
    text = (message or "").lower()
    return re.search(PASSING, text) is not None and re.search(LASTING, text) is None
