"""A record file's bytes as text, a piece at a time."""

import codecs
import re
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import IO, AnyStr

from w3lib.encoding import html_encoding

MAX_RECORD_CHARACTERS = 16_000_000
TOO_LONG = f"a record is longer than {MAX_RECORD_CHARACTERS:,} characters"
BLOCK_BYTES = 1 << 16

# A label that can be read as ASCII is not in UTF-16, whatever it says; and w3lib blanks out the last three.
_UNHEEDED = rb"(?i:utf-?16|unicode|ucs|iso-2022-kr|iso-2022-cn|hz-gb)"
_CHARSET = re.compile(rb"CA\s*\[\s*+(?!" + _UNHEEDED + rb")([\w-]{1,40})\s*\]")
_NEXT_ROOT_WITH_CHARSET = re.compile(rb"\)(\s*+)\(\s*+;[^;]*?CA\s*\[")


def decode(stream: IO[bytes], has_labels: Callable[[bytes], bool]) -> Iterator[str]:
    """Each game of an SGF collection may name its own encoding, which holds until the next one does.

    Text must be decoded before it is parsed: in Shift-JIS, GBK and Big5, half of a character can look like a bracket.
    `has_labels` tells from a file's first block whether `CA[...]` in it is a label, or only text.
    """
    decoder, labelled = None, False
    while block := stream.read(BLOCK_BYTES) + stream.readline(BLOCK_BYTES):
        labelled = labelled if decoder else has_labels(block)
        for piece in split_before(_NEXT_ROOT_WITH_CHARSET, block) if labelled else [block]:
            charset = _CHARSET.search(piece) if labelled else None
            if charset or not decoder:
                header = f"text/plain; charset={charset[1].decode()}" if charset else None
                decoder = codecs.getincrementaldecoder(html_encoding(header, piece))("replace")
            yield decoder.decode(piece).replace("\ufeff", "")


def split_before(pattern: re.Pattern[AnyStr], text: AnyStr) -> list[AnyStr]:
    """Cut where each match starts, or else where its one group does."""
    cuts = [0, *(match.start(pattern.groups) for match in pattern.finditer(text)), len(text)]
    return [text[start:end] for start, end in pairwise(cuts)]
