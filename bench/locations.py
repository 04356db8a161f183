"""Where the benchmarks find the build, which is their first argument, and the public data."""
import os
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BLPCTL = Path(sys.argv[1] if len(sys.argv) > 1 else ROOT / "build/release") / "blpctl"
DATA = Path(os.environ.get("BLPD_DATA", ROOT.parent / "shared/data"))
