"""Other people's words, made fit for a document."""

import re

_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """One line that XML allows and UTF-8 can encode.

    >>> printable("Hall\\x00way\\n2")
    'Hall way 2'
    """
    return _UNPRINTABLE.sub(" ", text)
