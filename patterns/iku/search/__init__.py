"""Players and judges that look ahead. `flat` is Monte-Carlo Go without a tree, and `judging` finishes games."""
