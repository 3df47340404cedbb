"""Somebody at a browser, who knows only what the page shows."""

from playwright.sync_api import expect

PATIENCE_MS = 60_000
DESKTOP = {"viewport": {"width": 1280, "height": 800}}
PHONE = {"viewport": {"width": 375, "height": 740}, "has_touch": True, "is_mobile": True}

RESULT = "[role=dialog][aria-label=Result]"
ROUND_END = "[role=dialog][aria-label='End of the round']"
YOUR_TURN = ".bar.yours"
CARD_TO_PICK = ".hand .fits[aria-pressed=false]"
CORNER = {"x": 10, "y": 20}  # The next card may cover the rest.


class Visitor:
    def __init__(self, browser, site, *, device=DESKTOP, script=None, motion="reduce"):
        self.site = site
        self.faults = []
        self.rounds_read = 0
        self._touch = device.get("has_touch")
        self.page = browser.new_context(**device, reduced_motion=motion).new_page()
        self.page.set_default_timeout(PATIENCE_MS)
        self.page.on("pageerror", lambda error: self.faults.append(error.stack))
        self.page.on("console", self._check_policy)
        self.page.on("dialog", lambda dialog: dialog.accept())
        if script:
            self.page.add_init_script(script)

    def go(self, address):
        self.page.goto(address if address.startswith("http") else self.site + address)
        return self

    def press(self, name):
        """The button or link with this name."""
        button, link = (self.page.get_by_role(it, name=name) for it in ("button", "link"))
        self._touch_or_click(button.or_(link).first)

    def set_up(self, game, seats=("You", "Greedy bot"), *, seed="web", name="", **terms):
        """Fill in the form for a table. `terms` are `clock`, `private` and numeric options."""
        page = self.go(f"#/new/{game}").page
        page.get_by_label("Your name").fill(name)
        page.get_by_label("Players").select_option(label=str(len(seats)))
        for number, sitter in enumerate(seats, 1):
            page.get_by_label(f"Seat {number}").select_option(label=sitter)
        page.get_by_label("pace").select_option(label=terms.pop("pace", "Instant"))
        page.get_by_label("Clock").select_option(label=terms.pop("clock", "None"))
        page.get_by_label("Private").set_checked(terms.pop("private", False))
        page.get_by_label("Seed").fill(seed)
        for option, value in terms.items():
            page.locator(f"[name={option}]").fill(str(value))
        page.locator("[type=submit]").click()
        return self.arrive()

    def arrive(self):
        """The id of the match that the page goes to."""
        self.page.wait_for_url("**/#/match/*")
        return self.page.url.rpartition("/")[2]

    def move(self):
        """Make the next move, reading any round's end on the way. False once the match is over."""
        page = self.page
        while True:
            found = page.wait_for_selector(f"{YOUR_TURN}, {ROUND_END}, {RESULT}")
            notice = found.get_attribute("aria-label")
            if notice == "Result":
                return False
            if notice is None:
                break
            self.rounds_read += 1
            self.press("Continue")
            found.wait_for_element_state("hidden")
        before = self.move_number()
        main_move = page.locator(".moves .primary")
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

    def overflows(self):
        """Whether the page is wider than the screen."""
        width = self.page.evaluate("document.documentElement.scrollWidth")
        return width > self.page.viewport_size["width"]

    def _touch_or_click(self, target, **options):
        (target.tap if self._touch else target.click)(**options)

    def _check_policy(self, message):
        if "Content Security Policy" in message.text:
            self.faults.append(message.text)
