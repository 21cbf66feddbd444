import pytest

from iku.records.facts import rank_name, read_date, read_rank, read_result

RANKS = {
    "25k": ["二十五级"],
    "5k": ["5k", "5k?", "5K*", "5级", "5級", "5 kyu", "5.3k"],
    "3k": ["3급"],
    "1k": ["1k"],
    "1d": ["1d", "1st dan"],
    "2d": ["2段", "２段", "2단", "2-dan", "业余二段"],
    "6d": ["6d ama", "6 Dan"],
    "1p": ["初段", "1p"],
    "9p": ["9p, Meijin", "Kisei, 9P", "P9段", "九段", "9 dan pro"],
}


def test_ranks_fall_on_one_ordered_scale():
    values = [{read_rank(text) for text in texts} for texts in RANKS.values()]
    assert [[rank_name(rank) for rank in found] for found in values] == [[name] for name in RANKS]
    assert sorted(values, key=min) == values


@pytest.mark.parametrize("text", ["", "?", "Meijin", "NR", "0k", "99d", "2100", "2100p", "5", "3 days"])
def test_what_is_no_rank_is_not_guessed(text):
    assert read_rank(text) is None


@pytest.mark.parametrize(
    ("text", "date"),
    [
        ("1996-05-06,07", (1996, 5, 6)),
        ("1962/4/2", (1962, 4, 2)),
        ("2016年3月9日", (2016, 3, 9)),
        ("20160309", (2016, 3, 9)),
        ("1970-05-", (1970, 5)),
        ("1970-00-00", (1970,)),
        ("01/02/2024", (2024,)),
        ("July 29/30, 1965", (1965,)),
        ("spring", None),
    ],
)
def test_dates_are_read_as_far_as_they_are_sure(text, date):
    assert read_date(text) == date


@pytest.mark.parametrize(
    ("texts", "result"),
    [
        (["B+R", "b+Resign", "B+R (130 moves)", "Black wins by resignation", "黑中盘胜"], ("black", "resignation")),
        (["W+3.5", "W+Jigo", "White won by 2", "白胜3.5目"], ("white", "points")),
        (["W+T", "W+Time"], ("white", "time")),
        (["B+F"], ("black", "forfeit")),
        (["B+", "B"], ("black", None)),
        (["0", "Jigo", "draw", "D+J"], ("draw", None)),
        (["", "?", "Void", "Both lost", "X+", "Unfinished"], ("unknown", None)),
    ],
)
def test_results_give_a_winner_and_an_ending(texts, result):
    assert {read_result(text) for text in texts} == {result}
