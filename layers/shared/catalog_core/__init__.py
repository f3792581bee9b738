import gc
import os

if "AWS_LAMBDA_FUNCTION_NAME" in os.environ:
    # By default the collector walks all that is being imported or parsed again and again, for a fifth of the CPU.
    gc.set_threshold(100_000)
