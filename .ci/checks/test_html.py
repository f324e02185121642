"""The page, in headless Chromium. Screenshots are left in target/integrations/screenshots."""

import base64
import hashlib
import json
import re
import shutil

from playwright.sync_api import sync_playwright
from support import EVERY_FIELD, HOSTILE, OPTIONS, RISKY, SAFE, TOOLS, Case

SCREENS = {
    "light": {"viewport": {"width": 1280, "height": 900}},
    "dark": {"viewport": {"width": 1280, "height": 900}, "color_scheme": "dark"},
    "phone": {"viewport": {"width": 360, "height": 740}},
}
# The weakest contrast between any text and what is behind it, as WCAG defines it.
CONTRAST = """() => {
  const pen = new OffscreenCanvas(1, 1).getContext("2d", {willReadFrequently: true});
  const light = (colours) => {
    for (const colour of colours) { pen.fillStyle = colour; pen.fillRect(0, 0, 1, 1); }
    const [r, g, b] = [...pen.getImageData(0, 0, 1, 1).data].map((v) => ((v / 255 + 0.055) / 1.055) ** 2.4);
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const behind = (e) => e ? [...behind(e.parentElement), getComputedStyle(e).backgroundColor] : ["white"];
  const hasText = (e) => [...e.childNodes].some((node) => node.nodeType == 3 && node.data.trim());
  return [...document.querySelectorAll("main *")].filter(hasText).map((e) => {
    const [a, b] = [light(behind(e)), light([getComputedStyle(e).color])];
    return [Math.max(a / b, b / a), e.outerHTML];
  }).sort((a, b) => a[0] - b[0])[0];
}"""


class Pages(Case):
    @classmethod
    def setUpClass(cls):
        playwright = sync_playwright().start()
        cls.addClassCleanup(playwright.stop)
        cls.browser = playwright.chromium.launch(executable_path=shutil.which("google-chrome") or shutil.which("chromium"))

    def show(self, *words, screen="light", scripts=False):
        file = self.write("../report.html", self.cli(*words, "--sink=html", code=None)).resolve()
        page = self.browser.new_page(java_script_enabled=scripts, offline=True, **SCREENS[screen])
        self.addCleanup(page.close)
        self.events = []
        page.on("request", lambda request: request.url == file.as_uri() or self.events.append(request.url))
        page.on("console", lambda message: self.events.append(message.text))
        page.goto(file.as_uri())
        return page

    def test_the_policy_allows_our_style_and_nothing_else(self):
        page = self.cli("demo", "--sink=html")
        style = re.search("<style>(.*)</style>", page, re.S)[1]
        digest = base64.b64encode(hashlib.sha256(style.encode()).digest()).decode()
        policy = re.search('Content-Security-Policy" content="(.*?)"', page)[1]
        wanted = f"default-src 'none'; style-src 'sha256-{digest}'; base-uri 'none'; form-action 'none'"
        self.assertEqual(policy, wanted)

    def test_every_kind_of_page_is_legible_on_every_screen_and_makes_no_request(self):
        self.log_in()
        self.commit({"src/pay.py": "def pay(order):\n\tcheck(order)\n\treturn charge(order)\n"})
        self.git("branch", "before")
        self.commit({"src/pay.py": "def pay(order):\n\treturn charge(order, retries=3)\n", "plan.md": RISKY})
        self.write("../safe.md", SAFE + "x" * 500)
        kinds = {
            "demo": ["demo"],
            "again": ["history", "show", EVERY_FIELD],
            "diff": ["run", "--base=before"],
            "each": ["run", "--each", "plan.md", "../safe.md", "gone.md"],
            "weigh": ["weigh", self.write("../options.yaml", OPTIONS)],
            "validate": ["validate", "echo 2 tests failed; exit 1", "--no-explain"],
        }
        for name, words in kinds.items():
            for screen in SCREENS:
                with self.subTest(name=name, screen=screen):
                    page = self.show(*words, screen=screen, scripts=True)
                    page.screenshot(path=TOOLS / f"screenshots/{name}-{screen}.png", full_page=True)
                    self.assertEqual(self.events, [])
                    self.assertEqual(page.evaluate("document.documentElement.scrollWidth - innerWidth"), 0)
                    contrast, element = page.evaluate(CONTRAST)
                    self.assertGreaterEqual(contrast, 4.5, element)

    def test_a_finding_stands_beside_its_quote_or_on_a_phone_just_below_it(self):
        def boxes(screen):
            page = self.show("demo", "trip", screen=screen)
            return [page.locator(part).bounding_box() for part in ("mark:has-text('fourth-floor')", "#finding-0-2")]

        quote, card = boxes("light")
        self.assertGreater(card["x"], quote["x"] + quote["width"])
        self.assertAlmostEqual(card["y"], quote["y"], delta=15)
        quote, card = boxes("phone")
        self.assertIn(int(card["y"] - quote["y"] - quote["height"]), range(80))

    def test_filters_and_links_work_by_keyboard_without_scripts(self):
        page = self.show("history", "show", EVERY_FIELD)
        boxes, cards = page.locator("input").all(), page.locator(".card:visible")
        self.assertEqual((len(boxes), cards.count()), (10, 7))
        for box in boxes:
            page.keyboard.press("Tab")
            page.keyboard.press("Space")
            self.assertFalse(box.is_checked())
            self.assertEqual(cards.count(), 7 - int(box.locator("+ span").inner_text()))
            page.keyboard.press("Space")
        page.keyboard.press("Tab")
        page.keyboard.press("Enter")
        self.assertIn("confirmed by gpt", page.locator(".card:focus").inner_text())

    def test_print_has_every_finding_in_dark_ink_and_no_controls(self):
        page = self.show("history", "show", EVERY_FIELD, screen="dark", scripts=True)
        page.emulate_media(media="print")
        page.pdf(path=TOOLS / "screenshots/again-print.pdf")
        self.assertEqual([page.locator(f"{part}:visible").count() for part in (".card", "input")], [7, 0])
        self.assertEqual(page.evaluate("getComputedStyle(document.body).color"), "rgb(28, 33, 40)")

    def test_hostile_text_stays_text(self):
        tags = "[...document.querySelectorAll('*')].map((e) => [e.tagName, ...e.getAttributeNames()].join(' '))"
        honest = set(self.show("history", "show", EVERY_FIELD, scripts=True).evaluate(tags))
        record = EVERY_FIELD.read_text()
        for text in "plan.md", "Stop checkout", "The outage", "test_copy", "aaaaa1", "ignored_constraint", "on-call":
            record = record.replace(text, json.dumps(" ".join(HOSTILE))[1:-1])
        page = self.show("history", "show", self.write("run.json", record), scripts=True)
        self.assertIn("<script>a</script>", page.locator("mark", has_text="rebuild").inner_text())
        self.assertEqual((set(page.evaluate(tags)), self.events), (honest, []))
