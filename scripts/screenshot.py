"""Take the README's picture of the HTML report, with the data of examples/demo.sh."""

import io
import shutil
import subprocess
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

ROOT = Path(__file__).parent.parent
WIDTH = 960


def report():
    """Run the demo up to its first command, in a folder with a name that can be shown."""
    setup = (ROOT / "examples/demo.sh").read_text("utf-8").partition("\nshow git")[0]
    setup = setup.replace("git init", "mkdir trees && cd trees && git init", 1)
    script = f"{setup}\ngit binoc-diff v1 v2 --format html"
    return subprocess.check_output(["sh", "-c", script], encoding="utf-8")


if __name__ == "__main__":
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": WIDTH, "height": 400}, device_scale_factor=1.5)
        page.set_content(report())
        picture = Image.open(io.BytesIO(page.screenshot(full_page=True)))
    small = picture.convert("RGB").quantize(dither=Image.Dither.NONE)
    small.save(ROOT / "docs/report.png", optimize=True)
