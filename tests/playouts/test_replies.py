import numpy as np
import pytest

from iku.compiled.kernels import copy_record, kernel, new_record
from iku.compiled.random import random_state
from iku.playouts.careful import CARE
from iku.playouts.manual import manual_policy
from iku.playouts.policy import policy_record
from iku.playouts.replies import MEMORY, REACH, learn_replies, roll_out_replying
from iku.playouts.rollouts import ROOM, score
from iku.playouts.state import new_state
from iku.rules.board import Board
from iku.rules.moves import BLACK, Colour

SIZE = 7


@kernel
def play_and_learn(root, state, policy, random, care, memory, owners):
    roll_out_replying(state, policy, random, care, memory)
    score(state, owners)
    learn_replies(root, owners, memory)


@pytest.mark.parametrize("first", Colour)
def test_replies_are_kept_while_they_work_and_are_played_again(first):
    policy, random, memory = policy_record(manual_policy()), random_state(1), new_record(MEMORY)
    root, owners = new_state(Board(SIZE), policy, first), np.zeros(ROOM, np.int8)
    known, followed = {}, []

    def place(cell):
        return np.subtract(divmod(cell, root["stride"]), 1)

    for _ in range(30):
        play_and_learn(root, copy_record(root), policy, random, new_record(CARE), memory, owners)
        cells, final = memory["trail"][: memory["length"]].tolist(), owners[: SIZE**2].reshape(SIZE, SIZE)
        moves = [(cells[n - 1], first.opponent if n % 2 else first, cells[n]) for n in range(1, len(cells))]
        followed += [known[last, colour] == cell for last, colour, cell in moves[:4] if (last, colour) in known]
        for last, colour, cell in reversed(moves):
            if last and cell:
                owns = final[*place(last)] == final[*place(cell)] == (1 if colour == BLACK else -1)
                if owns and np.abs(place(last) - place(cell)).sum() <= REACH:
                    known[last, colour] = cell
                elif known.get((last, colour)) == cell:
                    del known[last, colour]
        assert known == {(slot // 2, slot % 2 + 1): cell for slot, cell in enumerate(memory["replies"]) if cell}
    assert len(followed) > 10
    assert np.mean(followed) > 0.7
