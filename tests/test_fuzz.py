import random
import re

import pytest
from fuzz_targets import TARGETS, example_lines, seeds_of

from iku_cli.grammar import COMMANDS, parse_line

ODD = [b"", b"0", b"-1", b"9" * 30, b"1e999", b"nan", b"\0", b"\xff", b"\r", b"\\", b'"', "²٣\u2028".encode()]


def mutations(seeds, count, rng):
    """Words and signs are replaced by, or joined by, odd ones and those of other seeds."""
    split = [re.findall(rb"(?s)\w+|.", seed) for seed in seeds]
    for _ in range(count):
        tokens = list(rng.choice(split))
        for _ in range(rng.randint(1, 4)):
            start = rng.randrange(len(tokens) + 1)
            tokens[start : start + rng.randint(0, 2)] = [rng.choice(rng.choice([ODD, rng.choice(split)]))]
        yield b"".join(tokens)


@pytest.mark.parametrize("name", TARGETS)
def test_a_parser_answers_or_refuses(name):
    for data in mutations(seeds_of(name), 300, random.Random(0)):
        TARGETS[name](data)


def test_every_command_has_an_example_that_parses():
    lines = example_lines()
    assert set(COMMANDS) <= {word for words in lines for word in words}
    assert all(map(parse_line, lines))
