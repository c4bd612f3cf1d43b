"""`python -m verify` is the `verify` command."""

import sys

from verify._cli.main import main

sys.exit(main())
