"""The rules. Start at `board`, the typed face; `go` holds the kernels behind it and `moves` the vocabulary."""
