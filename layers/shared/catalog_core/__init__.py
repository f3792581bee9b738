"""The server's side of Catalog Sync. docs/architecture.md says what each package holds."""

import gc
import os

# By default the collector walks all that is being loaded or parsed again and again, for a fifth of a function's CPU.
# It is set here, before any library loads. A program that only imports this package keeps its own setting.
if "AWS_LAMBDA_FUNCTION_NAME" in os.environ:
    gc.set_threshold(100_000)
