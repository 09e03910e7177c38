"""The time from a last keystroke to the new verdict on screen, in Chromium; and the README's picture."""

import shutil
import threading
from pathlib import Path
from statistics import median

from playwright.sync_api import sync_playwright

from sigmacalc.workbench.app import serving

ROOT = Path(__file__).parent.parent
# Resolves at the first frame after the page has changed.
RETYPE = """text => new Promise(resolve => {
  const start = performance.now(), editor = document.getElementById("text");
  const done = () => requestAnimationFrame(() => resolve(performance.now() - start));
  new MutationObserver((_, own) => { own.disconnect(); done(); })
    .observe(document.getElementById("page"), { childList: true });
  editor.value = text;
  editor.dispatchEvent(new Event("input"));
})"""
WRONG = """title: The front door
graph: X -> Z -> Y; X <-> Y
query: P(y | do(x))

proof:
  P(y | do(x))
  = sum_z P(y | z, do(x)) P(z | do(x))
  = sum_z P(y | z, do(x)) P(z | x)
  = sum_z P(y | z, x) P(z | x)
"""


def example(name):
    return (ROOT / "proofs" / f"{name}.sigma").read_text(encoding="utf-8")


def main():
    texts = {
        "front door, by hand": example("do-calculus/front-door-by-hand"),
        "sequential plan": example("policies/sequential-plan"),
        "a false step": WRONG,
    }
    with serving(0) as server, sync_playwright() as playwright:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1280, "height": 920})
        page.goto(f"http://127.0.0.1:{server.port}/")
        page.wait_for_selector("#verdict")
        for name, text in texts.items():
            times = [page.evaluate(RETYPE, f"{text}\n" + "\n" * run) for run in range(20)]
            print(f"{name}: median {median(times):.0f} ms, most {max(times):.0f} ms")
        page.evaluate(RETYPE, WRONG)
        page.screenshot(path=ROOT / "docs" / "workbench.png")
        server.shutdown()


if __name__ == "__main__":
    main()
