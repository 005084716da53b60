"""Keeping a candidate's text from acting as anything but text."""


def plain(text: str) -> str:
    """Spell out control characters, which could drive a terminal and are illegal in XML."""
    return "".join(
        letter if letter.isprintable() or letter in "\n\t" else ascii(letter)[1:-1]
        for letter in text
    )
