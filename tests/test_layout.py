"""What import-linter's contracts cannot say."""

import re
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path

import grimp
import pytest

pytestmark = pytest.mark.once

ROOT = Path(__file__).parent.parent
LIST_JOBS = """
import django
django.setup()
from apps.jobs.kinds import all_kinds
print(*all_kinds())
"""


def test_no_modules_import_each_other_in_a_circle():
    """Imports inside functions count too, and so do those for annotations."""
    graph = grimp.build_graph("apps", "placemusic", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    # A CycleError names the circle.
    assert set(TopologicalSorter(imports).static_order()) == graph.modules


def test_a_worker_finds_every_job_without_loading_the_pages(tmp_path, monkeypatch):
    monkeypatch.setenv("DJANGO_SETTINGS_MODULE", "placemusic.settings")
    monkeypatch.setenv("PLACEMUSIC_DATA_DIR", str(tmp_path))
    found = subprocess.check_output([sys.executable, "-c", LIST_JOBS], cwd=ROOT, text=True)
    sources = (path.read_text() for path in ROOT.glob("apps/**/*.py"))
    declared = {name for text in sources for name in re.findall(r'@job\(\s*"(\w+)"', text)}
    assert set(found.split()) == declared
