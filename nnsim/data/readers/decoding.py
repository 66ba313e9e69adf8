"""From the bytes of a text file to tidy UTF-8."""

import codecs
import re
from contextlib import suppress

from nnsim.data.columns.column import shown
from nnsim.data.table import Doubt
from nnsim.errors import NnsimError

_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_CODE_PAGES = {
    "cp1252": "Western",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp932": "Japanese",
    "cp949": "Korean",
    "gb18030": "Chinese",
}
_COMMONEST = "cp1252"
_WEAK = 0.05  # a confidence that any code page may reach with a few accents
_PIECE, _SAMPLE = 1 << 18, 1 << 22  # bytes
_LINES_BEYOND_ASCII = re.compile(rb"[\x80-\xff].{0,20000}[^\r\n]*", re.DOTALL)
_WORD_BEYOND_ASCII = re.compile(r'[A-Za-z]{0,20}[^\0-\x7f][^\s,;|"]{0,20}')


def detect_encoding(data: bytes) -> tuple[str, tuple[Doubt, ...]]:
    """The likeliest encoding or, if none is likely, the commonest and a doubt."""
    import chardet

    # One accent may come at the very end, so the sample reaches well past the first of them.
    pieces = range(0, len(data), _PIECE)
    first = next((start for start in pieces if not data[start : start + _PIECE].isascii()), None)
    guesses = chardet.detect_all(
        data,
        ignore_threshold=True,
        max_bytes=100_000 if first is None else first + _SAMPLE,
        include_encodings=(*_UNICODE, *_CODE_PAGES),
        compat_names=False,
    )
    names = [codecs.lookup(guess["encoding"]).name for guess in guesses if guess["encoding"]]
    if not guesses[0]["encoding"]:
        raise NnsimError(f"It is not text, but binary data ({guesses[0]['mime_type']}).")
    if names[0] in _UNICODE or guesses[0]["confidence"] >= _WEAK:
        return names[0].replace("ascii", "utf-8"), ()
    encoding = _COMMONEST if _COMMONEST in names else names[0]
    return encoding, _doubts(data, encoding)


def _doubts(data: bytes, encoding: str) -> tuple[Doubt, ...]:
    """Shows the first words that depend on the encoding, and offers those that read otherwise."""
    if not (lines := _LINES_BEYOND_ASCII.search(data)):
        return ()
    sample = data[max(lines.start() - 20, 0) : lines.end()]
    text = sample.decode(encoding, "replace")
    words = list(dict.fromkeys(_WORD_BEYOND_ASCII.findall(text)))[:3]
    doubt = Doubt(
        f"The text encoding is a guess: {encoding} gives {shown(', '.join(words))}. "
        "If those letters are wrong, choose another."
    ).offering("Keep it", encoding=encoding)
    for other, language in _CODE_PAGES.items():
        with suppress(UnicodeError):
            if sample.decode(other) != text:
                doubt.offering(language, encoding=other)
    return (doubt,) if len(doubt.choices) > 1 else ()


def as_utf8(data: bytes, encoding: str) -> bytes:
    try:
        if not encoding.startswith("utf-8"):
            return data.decode(encoding).encode()
        # Checked in pieces, since a large file needs no copy.
        pieces = (data[start : start + _PIECE] for start in range(0, len(data), _PIECE))
        for _ in codecs.iterdecode(pieces, encoding):
            pass
        return data
    except UnicodeError:
        raise NnsimError(f"It is not {encoding} text. Choose another text encoding.") from None


def tidied(text: bytes) -> bytes:
    """With plain line ends and no byte order mark."""
    if b"\r" in text:
        text = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    # Fixed-width exports pad with NUL, and DOS programs end a file with Ctrl-Z.
    return text.replace(b"\0", b"").removeprefix(codecs.BOM_UTF8).removesuffix(b"\x1a")
