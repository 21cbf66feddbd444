"""The browser board. Start at `server`, then `routes`; the page starts at `static/main.js`.

The page holds the game and sends it with each request. The server keeps only players and their work in progress.
"""
