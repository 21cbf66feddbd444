"""How long a click on the browser board waits for the opponent's stone.

Starts `iku serve`, and plays whole games in headless Chromium. The page's own clock runs from the mouse button's
release until the frame that shows the reply has been drawn. The person is `pro-fast`, or in Hex `random`.
"""

import argparse
import json
import shutil
import subprocess

import numpy as np
from harness import IKU, machine, print_table
from playwright.sync_api import Page, sync_playwright

from iku.players.spec import PlayerSpec
from iku.web.messages import Message

CASES = (("go", 19, "pro"), ("go", 19, "level 3"), ("go", 9, "level 3"), ("hex", 11, "level 3"))
WATCH = """moves => {
    window.timing = new Promise(resolve => document.addEventListener("click", ({ timeStamp }) => {
        const watcher = new MutationObserver(() => {
            const isOver = document.querySelector("#resign").hidden;
            if (parseInt(document.querySelector("#number").textContent) < moves && !isOver) return;
            watcher.disconnect();
            // A message posted in an animation frame arrives once that frame has been drawn.
            const channel = new MessageChannel();
            channel.port1.onmessage = () => resolve(performance.now() - timeStamp);
            requestAnimationFrame(() => channel.port2.postMessage(0));
        });
        watcher.observe(document.querySelector("main"), { subtree: true, childList: true });
    }, { once: true, capture: true }));
}"""


def start_game(page: Page, kind: str, size: int, opponent: str) -> None:
    page.click("#new")
    page.check(f"[name=kind][value={kind}]")
    page.select_option("[name=size]", str(size))
    page.select_option("[name=opponent]", opponent)
    page.click("#setup .primary")
    page.wait_for_selector("#setup", state="hidden")
    page.wait_for_selector("body[aria-busy=false]")


def time_game(page: Page, clicks: int) -> list[float]:
    """Milliseconds for each click, until the game ends or the person would pass."""
    times: list[float] = []
    person = None
    while len(times) < clicks:
        game = Message(json.loads(page.evaluate("sessionStorage['iku-1-state']"))).game()
        person = person or PlayerSpec("pro-fast" if game.kind == "go" else "random").build(seed=1)
        board = game.board()
        if "RE" in game.info or (point := person.choose(board)) < 0:
            break
        page.evaluate(WATCH, len(game.move_rows) + 2)
        page.click(f'#targets [data-point="{point}"]')
        times.append(page.evaluate("window.timing"))
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clicks", type=int, default=125, help="timed for each row")
    clicks, rows = parser.parse_args().clicks, []
    command = [*IKU, "serve", "--port", "0", "--no-browser", "--quiet", "--seed", "1"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server, sync_playwright() as playwright:
        try:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(viewport={"width": 1400, "height": 900})
            page.set_default_timeout(600_000)
            page.goto(server.stdout.readline().strip())
            page.wait_for_selector("body[aria-busy=false]")
            for kind, size, opponent in CASES:
                # One untimed click loads the opponent.
                start_game(page, kind, size, opponent)
                time_game(page, 1)
                times: list[float] = []
                while len(times) < clicks:
                    start_game(page, kind, size, opponent)
                    times += time_game(page, clicks - len(times))
                figures = [f"{time:.0f} ms" for time in np.percentile(times, [50, 95, 100])]
                slow = sum(time >= 100 for time in times)
                rows.append([f"{kind.title()} {size}x{size}", f"`{opponent}`", *figures, f"{slow} of {len(times)}"])
            print(f"{machine()}, Chromium {browser.version}\n")
        finally:
            server.terminate()
    print_table(["Board", "Opponent", "Median", "95th percentile", "Longest", "100 ms or more"], rows)


if __name__ == "__main__":
    main()
