"""Slow tests, on real libraries. They have the harness and the fixtures of tests/e2e."""

import runpy
import sys
from pathlib import Path

E2E = Path(__file__).resolve().parents[1] / "e2e"
sys.path.insert(0, str(E2E))
shared = runpy.run_path(str(E2E / "conftest.py"))
globals().update({name: value for name, value in shared.items() if not name.startswith("__")})
