"""Game records. Start at `game`; `collection` reads games, `selection` filters them and `writing` saves them.

Reading goes from `sources` (files and archives) through `text` to `sgf` or `ishi`, which both end in `assembly`.
"""
