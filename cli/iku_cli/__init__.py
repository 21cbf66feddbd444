"""The `iku` command. Start at `main`; each command has a module of its own."""
