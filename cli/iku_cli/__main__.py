"""`python -m iku_cli` is the `iku` command."""

import sys

from iku_cli.main import main

if __name__ == "__main__":
    sys.exit(main())
