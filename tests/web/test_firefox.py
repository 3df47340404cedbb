"""One whole match in a second browser engine. Playwright drives only its own build of Firefox."""

import os

import pytest
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver import Firefox, FirefoxOptions, FirefoxService
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select
from selenium.webdriver.support.wait import WebDriverWait

from tests.support.toolchains import need
from tests.web.visitor import CARD_TO_PICK, PRESS_TIMES, RESULT, ROUND_END, TIMEOUT_MS

NO_BACKGROUND_TRAFFIC = {
    "app.normandy.enabled": False,
    "app.update.disabledForTesting": True,
    "browser.region.network.url": "",
    "browser.safebrowsing.update.enabled": False,
    "datareporting.healthreport.uploadEnabled": False,
    "dom.push.connection.enabled": False,
    "extensions.getAddons.cache.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disabled": True,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
}
# Firefox then stops rather than connect to anything but loopback.
LOOPBACK_ONLY = {"MOZ_DISABLE_NONLOCAL_CONNECTIONS": "1"}
COLLECT_ERRORS = "window.errors = []; addEventListener('error', it => errors.push(it.message));"


@pytest.fixture
def firefox():
    how = "install Firefox and geckodriver, as .ci/setup/firefox.sh does"
    options = FirefoxOptions()
    options.binary_location = os.path.realpath(need("firefox", how))
    options.add_argument("--headless")
    for name, value in NO_BACKGROUND_TRAFFIC.items():
        options.set_preference(name, value)
    service = FirefoxService(need("geckodriver", how), env=os.environ | LOOPBACK_ONLY)
    with Firefox(options, service) as driver:
        driver.set_window_size(1280, 900)
        yield driver


def find_all(driver, selector):
    return driver.find_elements(By.CSS_SELECTOR, selector)


def until(driver, condition):
    redrawn = [StaleElementReferenceException]
    return WebDriverWait(driver, TIMEOUT_MS / 1000, 0.02, redrawn).until(condition)


def find(driver, selector):
    return until(driver, lambda _: find_all(driver, selector))[0]


def press_next(driver):
    """Press whatever carries the match on. True once it shows the result."""
    for selector in (f"{ROUND_END} button", ".moves .primary", CARD_TO_PICK):
        if found := find_all(driver, selector):
            found[0].click()
            return False
    return bool(find_all(driver, RESULT))


def test_a_whole_match_is_played_and_replayed_in_firefox(firefox, server_process):
    firefox.get(f"http://{server_process.http_address}/#/new/five-crowns-junior")
    firefox.execute_script(PRESS_TIMES + COLLECT_ERRORS)
    Select(find(firefox, "select[aria-label$=pace]")).select_by_visible_text("Instant")
    find(firefox, "[placeholder=Random]").send_keys("web")
    find(firefox, "[name=max_laps]").clear()
    find(firefox, "[name=max_laps]").send_keys("1")
    find(firefox, "[type=submit]").click()
    until(firefox, press_next)

    with server_process.connect() as client:
        match = client.get_match(firefox.current_url.rpartition("/")[2])
    scores = [str(score) for score in match.outcome.result.scores]
    assert [it.text for it in find_all(firefox, ".sheet td:last-child")] == scores
    assert len(find_all(firefox, f"{RESULT} li")) == len(scores) == 3

    find(firefox, f"{RESULT} a").click()
    find(firefox, "[aria-label='Last move']").click()
    find(firefox, f".table[data-move='{match.move_number}']")
    assert [it.text for it in find_all(firefox, ".legend b")] == scores
    assert firefox.execute_script("return errors") == []
