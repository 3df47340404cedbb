"""Somebody at a browser, who knows only what the page shows."""

from contextlib import contextmanager

from playwright.sync_api import expect

TIMEOUT_MS = 60_000
DESKTOP = {"viewport": {"width": 1280, "height": 800}}
PHONE = {"viewport": {"width": 375, "height": 740}, "has_touch": True, "is_mobile": True}

RESULT = "[role=dialog][aria-label=Result]"
ROUND_END = "[role=dialog][aria-label='End of the round']"
YOUR_TURN = ".bar.yours"
CARD_TO_PICK = ".hand .fits[aria-pressed=false]"
MAIN_MOVE = ".moves .primary, .moves:not(:has(.primary, :disabled)) > button"
CORNER = {"x": 10, "y": 20}  # The next card may cover the rest.

# The page tells a double press by the events' times, so the test sets them, whatever the load.
PRESS_TIMES = """{
  let time = 0;
  addEventListener("click", click => {
    time += window.msBetweenPresses ?? 1000;
    Object.defineProperty(click, "timeStamp", { value: time });
  }, { capture: true });
}"""


class Visitor:
    def __init__(self, browser, site, *, device=DESKTOP, script=None, motion="reduce"):
        self.site = site
        self.errors = []
        self.rounds_read = 0
        self._touch = device.get("has_touch")
        self.page = browser.new_context(**device, reduced_motion=motion).new_page()
        self.page.set_default_timeout(TIMEOUT_MS)
        self.page.on("pageerror", lambda error: self.errors.append(error.stack))
        self.page.on("console", self._check_policy)
        self.page.context.add_init_script(PRESS_TIMES)
        if script:
            self.page.add_init_script(script)

    def go(self, address):
        self.page.goto(address if address.startswith("http") else self.site + address)
        return self

    def press(self, name):
        """The button or link with this name."""
        # Finding it by role would work out the name of every element, which is slow.
        by_text = self.page.locator("button:not(.latest > *), a").filter(has_text=name)
        by_label = self.page.locator(f'button[aria-label="{name}"]')
        self._touch_or_click(by_text.or_(by_label).first)

    @contextmanager
    def quickly(self):
        """Presses made meanwhile come 200 ms after the one before."""
        self.page.evaluate("window.msBetweenPresses = 200")
        yield
        self.page.evaluate("window.msBetweenPresses = undefined")

    def double_press(self, name, between):
        """Press a button, and the same place again once `between` has returned."""
        button = self.page.get_by_role("button", name=name).first
        box = button.bounding_box()
        place = box["x"] + box["width"] - 20, box["y"] + box["height"] / 2
        press = self.page.touchscreen.tap if self._touch else self.page.mouse.click
        press(*place)
        between()
        assert (
            self.page.evaluate("at => document.elementFromPoint(...at).tagName", place) == "BUTTON"
        )
        with self.quickly():
            press(*place)

    def resign(self):
        self.press("Resign")
        self.press("Resign anyway")

    def set_up(self, game, seats=("You", "Greedy bot"), *, seed="web", name="", **settings):
        """Fill in the form for a table. `settings` are `clock`, `private` and numeric options."""
        page = self.go(f"#/new/{game}").page
        page.get_by_label("Your name").fill(name)
        page.get_by_label("Players").select_option(label=str(len(seats)))
        for number, occupant in enumerate(seats, 1):
            page.get_by_label(f"Seat {number}").select_option(label=occupant)
        page.get_by_label("pace").select_option(label=settings.pop("pace", "Instant"))
        page.get_by_label("Clock").select_option(label=settings.pop("clock", "None"))
        page.get_by_label("Private").set_checked(settings.pop("private", False))
        page.get_by_label("Seed").fill(seed)
        for option, value in settings.items():
            page.locator(f"[name={option}]").fill(str(value))
        page.locator("[type=submit]").click()
        return self.wait_for_match()

    def wait_for_match(self):
        """The id of the match that the page goes to."""
        self.page.wait_for_url("**/#/match/*")
        return self.page.url.rpartition("/")[2]

    def move(self):
        """Make the next move, reading any round's end on the way. False once the match is over."""
        page = self.page
        while True:
            found = page.wait_for_selector(f"{YOUR_TURN}, {ROUND_END}, {RESULT}")
            dialog = found.get_attribute("aria-label")
            if dialog == "Result":
                return False
            if dialog is None:
                break
            self.rounds_read += 1
            if self._watching():  # The summary then closes by itself, so it may be gone by now.
                found.evaluate("summary => summary.querySelector('button').click()")
            else:
                self.press("Continue")
            found.wait_for_element_state("hidden")
        before = self.move_number()
        main_move = page.locator(MAIN_MOVE).first
        while not main_move.count():
            self._touch_or_click(page.locator(CARD_TO_PICK).first, position=CORNER)
        self._touch_or_click(main_move)
        page.wait_for_selector(f".table:not([data-move='{before}'])")
        return True

    def pick(self, name):
        card = self.page.locator(f"{CARD_TO_PICK}:has([aria-label='{name}'])").first
        self._touch_or_click(card, position=CORNER)

    def play_to_the_end(self):
        while self.move():
            pass

    def move_number(self):
        return int(self.page.locator(".table").get_attribute("data-move"))

    def wait_for_move(self, number):
        expect(self.page.locator(".table")).to_have_attribute("data-move", str(number))

    def hand(self):
        self.page.wait_for_selector(".hand")
        return self.cards(".hand")

    def cards(self, within):
        """The names of the face-up cards."""
        cards = self.page.locator(f"{within} .card[aria-label]")
        return cards.evaluate_all("all => all.map(card => card.ariaLabel)")

    def result(self):
        """The scores, by name."""
        rows = self.page.wait_for_selector(RESULT).query_selector_all("li")
        texts = [[row.query_selector(it).inner_text() for it in ("h3", "b")] for row in rows]
        return {name: int(score.replace("−", "-")) for name, score in texts}

    def can_see(self, element):
        """Whether it is on screen, with nothing in front of it."""
        return element.evaluate("""it => {
          const { x, y, width, height } = it.getBoundingClientRect();
          return it.contains(document.elementFromPoint(x + width / 2, y + height / 2));
        }""")

    def overflows(self):
        """Whether the page is wider than the screen."""
        width = self.page.evaluate("document.documentElement.scrollWidth")
        return width > self.page.viewport_size["width"]

    def _watching(self):
        return not self.page.locator(".hand").count()

    def _touch_or_click(self, target, **options):
        (target.tap if self._touch else target.click)(**options)

    def _check_policy(self, message):
        if "Content Security Policy" in message.text:
            self.errors.append(message.text)
