"""`python -m crosswarp` is the `crosswarp` command."""

import sys

from crosswarp_command import main

sys.exit(main())
