"""From bytes to text."""

import codecs
import locale
import re
from contextlib import suppress
from itertools import islice

import chardet

from ensemble_core.errors import InputError
from ensemble_core.notices import Notice, Remedy
from ensemble_core.wording import quoted

CODE_PAGES = {
    "cp1252": "Western European",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "mac-roman": "Western (Mac)",
    "gb18030": "Simplified Chinese",
    "big5hkscs": "Traditional Chinese",
    "cp932": "Japanese",
    "cp949": "Korean",
    "cp1254": "Turkish",
    "cp1253": "Greek",
    "cp1257": "Baltic",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp874": "Thai",
}
"""Those that are offered by name when a file is not Unicode."""
_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_COMMON = ("cp1252", "cp1251", "gb18030", "big5hkscs", "cp932", "cp949")
"""Each one more that detection may choose makes it misread more small files with a lone £ or é."""
_MEDIA = {"image": "a picture", "audio": "a sound recording", "video": "a video", "application/pdf": "a PDF document"}
_BEYOND_ASCII = re.compile(r'[^,;\t\n"]{0,20}[^\0-\x7f][^,;\t\n"]{0,20}')
_HEAD_BYTES = 2**16
_EXAMPLES = 3
_EXAMPLE_LINES = 50


def to_utf8(data: bytes, encoding: str | None) -> tuple[bytes, str]:
    """The text in UTF-8 with one kind of line end, and the encoding that it was in."""
    encoding = encoding or _detect(data)
    try:
        if encoding != "utf-8" or not data.isascii():
            data = data.decode(encoding).removeprefix("\ufeff").encode()
    except LookupError:
        raise InputError(f"There is no text encoding called {encoding!r}. Try utf-8 or cp1252.") from None
    except ValueError:
        raise InputError(
            f"The file is not text in the encoding {encoding}, nor a table in another format that can be read. "
            "Choose another encoding, or save the table as CSV or Excel."
        ) from None
    return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data, encoding


def _detect(data: bytes) -> str:
    own = {locale.getencoding()} & set(CODE_PAGES)  # Excel saves a CSV file in its computer's code page
    shortlist = (*_UNICODE, *_COMMON, *own)
    reach = _HEAD_BYTES if data.isascii() else len(data)  # the first accent may come late, if there is one
    found = chardet.detect(data, max_bytes=reach, include_encodings=shortlist, compat_names=False)
    for media, name in _MEDIA.items():
        if (found["mime_type"] or "").startswith(media):
            raise InputError(f"The file is {name}, not a table. Save the table as CSV or Excel, and open that.")
    return "utf-8" if found["encoding"] in (None, "ascii") else str(found["encoding"])


def other_readings(text: bytes, encoding: str) -> list[Notice]:
    """For text that was not in Unicode: a few cells as they were read, and as each other code page reads them."""
    name = codecs.lookup(encoding).name
    if name.startswith("utf") or not (accent := re.search(rb"[\x80-\xff]", text)):
        return []
    start = text.rfind(b"\n", 0, accent.start()) + 1
    lines = text[start : start + _HEAD_BYTES].decode(errors="ignore").split("\n")[:_EXAMPLE_LINES]
    cells = list(islice(dict.fromkeys(_BEYOND_ASCII.findall("\n".join(lines))), _EXAMPLES))
    seen = [cells]
    remedies = []
    for other, region in CODE_PAGES.items():
        with suppress(UnicodeError):
            if (read := [cell.encode(encoding).decode(other) for cell in cells]) not in seen:
                seen.append(read)
                example = next(new for new, old in zip(read, cells, strict=True) if new != old)
                remedies.append(Remedy(f"{region}: {example}", {"encoding": other}))
    message = f"The file is not Unicode. Read as {CODE_PAGES.get(name, encoding)}, it has {quoted(cells)}."
    return [Notice("encoding", message, remedies=tuple(remedies))]
