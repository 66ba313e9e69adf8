import re
import runpy
from pathlib import Path

ROOT = Path(__file__).parent.parent


def test_the_reference_is_up_to_date():
    tool = runpy.run_path(str(ROOT / "tools" / "make_reference.py"))
    assert tool["PAGE"].read_text(encoding="utf-8") == tool["reference"](), "run make_reference.py"


def test_every_link_leads_to_a_file():
    for page in (ROOT / "README.md", *(ROOT / "docs").glob("*.md")):
        for target in re.findall(r"\]\((?!https:)([^)#]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"
