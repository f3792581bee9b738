import sys
from pathlib import Path

PROGRAM = Path(sys.executable).with_name("catalog-sync")
