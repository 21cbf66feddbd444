"""Reads what `iku export` writes, and gives the policy's probabilities. It needs nothing of iku."""


def read(path):
    """The header as a dictionary, and the rows."""
    with open(path) as file:
        lines = file.read().splitlines()
    header = dict(line[2:].split(": ") for line in lines if line.startswith("# "))
    return header, [line.split("\t") for line in lines if not line.startswith("#")]


def read_policy(path):
    header, rows = read(path)
    numbers = {key: float(header[key]) for key in ("Capture", "Escape", "Temperature", "Epsilon")}
    return numbers, {(int(row), int(column), pattern): float(urgency) for row, column, pattern, urgency in rows}


def probabilities(policy, rows, mover, ko):
    """One for each point, in reading order. `rows` are strings of X, O and dots, and `ko` is a point's index or -1."""
    (numbers, table), size = policy, len(rows)
    board = {(r, c): "." if s == "." else "XO"[s != mover] for r, row in enumerate(rows) for c, s in enumerate(row)}

    def line(i):
        return 0 if i == 0 else 4 if i == size - 1 else 1 if i == 1 else 3 if i == size - 2 else 2

    def beside(r, c):
        return [point for point in ((r - 1, c), (r, c - 1), (r, c + 1), (r + 1, c)) if point in board]

    def chain(stone):
        stones = [stone]
        for member in stones:
            stones += [point for point in beside(*member) if board[point] == board[stone] and point not in stones]
        return frozenset(stones)

    def urgency(r, c):
        if board[r, c] != "." or r * size + c == ko:
            return 0
        pattern = "".join(board.get((r + i, c + j), "_") for i in (-1, 0, 1) for j in (-1, 0, 1) if i or j)
        total, legal = table[line(r), line(c), pattern], any(board[point] == "." for point in beside(r, c))
        is_eye = total == 0
        for stones in {chain(point) for point in beside(r, c) if board[point] != "."}:
            in_atari = {point for stone in stones for point in beside(*stone) if board[point] == "."} == {(r, c)}
            is_own = board[min(stones)] == "X"
            legal |= is_own != in_atari
            total += in_atari * len(stones) * numbers["Escape" if is_own else "Capture"]
        return total if legal and not is_eye else 0

    urgencies, temperature, epsilon = [urgency(*point) for point in board], numbers["Temperature"], numbers["Epsilon"]
    weights = [(u / max(urgencies)) ** (1 / temperature) if temperature else u == max(urgencies) for u in urgencies]
    moves, total = sum(u > 0 for u in urgencies), sum(weights)
    return [(1 - epsilon) * w / total + epsilon / moves * (u > 0) for w, u in zip(weights, urgencies, strict=True)]
