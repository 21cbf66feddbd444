"""Go on a dictionary of (row, column) to colour: the slow twin of the bitboards, ladders and zones."""

from iku.rules.ladders import ALLOWANCE, FORK


class Position:
    def __init__(self, size, stones):
        self.size, self.stones = size, stones
        self.empty = {(row, column) for row in range(size) for column in range(size)} - set(stones)

    @classmethod
    def of(cls, board):
        return cls(board.size, {divmod(i, board.size): int(c) for i, c in enumerate(board.stones.ravel()) if c})

    def beside(self, points):
        steps = ((0, 1), (1, 0), (0, -1), (-1, 0))
        around = {(row + dy, column + dx) for row, column in points for dy, dx in steps}
        return {point for point in around if min(point) >= 0 and max(point) < self.size}

    def of_colour(self, colour):
        return {point for point, found in self.stones.items() if found == colour}

    def flood(self, point, within):
        found = frontier = {point}
        while frontier:
            frontier = self.beside(frontier) & within - found
            found = found | frontier
        return found

    def chain(self, point):
        return self.flood(point, self.of_colour(self.stones[point]))

    def liberties(self, point):
        return self.beside(self.chain(point)) & self.empty

    def after(self, point, colour):
        """Suicide leaves the stone without liberties."""
        placed = Position(self.size, self.stones | {point: colour})
        enemies = self.beside({point}) & self.of_colour(3 - colour)
        taken = {stone for enemy in enemies if not placed.liberties(enemy) for stone in placed.chain(enemy)}
        return Position(self.size, {point: found for point, found in placed.stones.items() if point not in taken})

    def defences(self, prey):
        hunters = self.beside(self.chain(prey)) & self.of_colour(3 - self.stones[prey])
        captures = [liberties for liberties in map(self.liberties, hunters) if len(liberties) == 1]
        return self.liberties(prey).union(*captures)

    def escaped(self, prey, allowance=ALLOWANCE):
        """Whether the prey is out of the ladder, with the hunter to move."""
        liberties = self.liberties(prey)
        if allowance <= 0 or len(liberties) != 2:
            return allowance <= 0 or len(liberties) > 2
        ataris = [one for one in liberties if len(self.beside(liberties - {one}) & self.empty - liberties) < 3]
        return not any(self.catches(prey, atari, allowance - 1 - FORK * (len(ataris) == 2), FORK) for atari in ataris)

    def catches(self, prey, atari, allowance=ALLOWANCE, fork=0):
        colour, then = self.stones[prey], self.after(atari, 3 - self.stones[prey])
        if not then.liberties(atari):
            return False
        moves = then.defences(prey)
        allowance -= fork * bool(moves - self.liberties(prey))
        return not any(then.after(move, colour).escaped(prey, allowance) for move in moves)

    def deciding_moves(self, prey):
        if len(self.liberties(prey)) == 1:
            return {move for move in self.defences(prey) if self.after(move, self.stones[prey]).escaped(prey)}
        return {atari for atari in self.liberties(prey) if self.catches(prey, atari)}

    def zones(self):
        """Each colour's zone."""
        zones, unreached = {colour: self.of_colour(colour) for colour in (1, 2)}, set(self.empty)
        held = {c: {p for p in self.empty if len(self.beside({p}) & zones[c]) > 1} for c in (1, 2)}
        for _ in range(3):
            reached = {colour: self.beside(zones[colour]) & unreached for colour in (1, 2)}
            unreached -= reached[1] | reached[2]
            for colour in (1, 2):
                zones[colour] |= reached[colour] - (held[3 - colour] - held[colour])
        return {colour: zones[colour] - zones[3 - colour] for colour in (1, 2)}
