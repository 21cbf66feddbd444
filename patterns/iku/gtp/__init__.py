"""The Go Text Protocol from both ends: `server` serves a player, and `client` drives another program."""
