"""The key by which capability names are compared. Imports only the standard library."""

import re
import unicodedata

# NFKC would also map `10²` to `102`, so only the full-width forms of ASCII are translated.
_FULL_WIDTH_TO_ASCII = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_SEPARATORS = re.compile(r"[\s_\-\u2010-\u2015]+")


def normalize_capability(name: str) -> str:
    """Return the comparison key of `name`: two names with equal keys are one capability.

    The key ignores letter case, Unicode composition and width, and the choice of word separator
    (whitespace, `_` or a hyphen). Every other character is significant, so `C++` differs from `C`
    and `1.5 mm` from `15 mm`. A hyphen is also significant where it is a minus sign (`-40 C`),
    part of a numeric range (`1-5 mm`) or a suffix (`A-`).
    """
    text = unicodedata.normalize("NFC", name.translate(_FULL_WIDTH_TO_ASCII).casefold()).strip()
    return _SEPARATORS.sub(_normalize_separator, text).strip() or text


def _normalize_separator(match: re.Match[str]) -> str:
    separator = match.group()
    before = match.string[match.start() - 1 : match.start()]
    after = match.string[match.end() : match.end() + 1]
    hyphens = re.sub(r"[\s_]", "", separator)
    if not hyphens:
        return " "
    if not after or (before.isdigit() and after.isdigit()):
        return "-"
    is_minus_sign = (
        after.isdigit()
        and separator.endswith(hyphens[-1])
        and (not before.isalnum() or separator != hyphens)
    )
    return " -" if is_minus_sign else " "
