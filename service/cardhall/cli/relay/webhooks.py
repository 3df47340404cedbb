"""Sending events as Standard Webhooks."""

import json
import math
import time
from collections.abc import Callable
from datetime import UTC, datetime
from email.utils import mktime_tz, parsedate_tz
from itertools import count
from typing import Final
from urllib.parse import urlsplit

import pyqwest
from standardwebhooks.webhooks import EmptyWebhookSecretError, Webhook

from cardhall.cli.failures import Failure, WrongUse

_TIMEOUT_SECONDS: Final = 15  # For the whole of a try, however the answer trickles in.
_FIRST_DELAY_SECONDS: Final = 1
_LONGEST_DELAY_SECONDS: Final = 60
_LONGEST_RETRY_AFTER_SECONDS: Final = 3600
_GONE: Final = 410  # By the standard, the receiver wants no more.
_NO_ANSWER: Final = (OSError, pyqwest.ReadError, pyqwest.WriteError, pyqwest.RemoteProtocolError)


class WebhookSender:
    """One at a time and in order. Only a 2xx answer counts, and redirects are not followed."""

    def __init__(
        self, url: str, secret: str, tries: float, on_retry: Callable[[str], object]
    ) -> None:
        try:
            parts = urlsplit(pyqwest.SyncRequest("POST", url).url)
            if parts.scheme not in ("http", "https") or parts.username:
                raise ValueError
        except ValueError:
            raise WrongUse("--post takes a URL like https://HOST/PATH, with no user name") from None
        try:
            self._signer = Webhook(secret)
        except (ValueError, EmptyWebhookSecretError):
            raise WrongUse("--webhook-secret must be whsec_ followed by base64") from None
        self._url, self._host = parts.geturl(), parts.netloc
        self._tries = tries
        self._on_retry = on_retry
        self._client = pyqwest.SyncClient(
            pyqwest.SyncHTTPTransport(
                tls_include_system_certs=True, use_system_dns=True, follow_redirects=False
            )
        )

    def send(self, event_id: str, event: object) -> None:
        body, delay = json.dumps(event), _FIRST_DELAY_SECONDS
        for tries in count(1):
            try:
                status, retry_after = self._post(event_id, body)
            except _NO_ANSWER as error:
                cause = str(error).replace(self._url, self._host)  # A URL can hold a secret.
                status, retry_after, problem = 0, "", f"{self._host} did not answer ({cause})"
            else:
                problem = f"{self._host} answered {status}"
            if 200 <= status < 300:
                return
            if status == _GONE or tries >= self._tries:
                raise Failure(f"{problem}; the next run starts with the same item")
            wait = max(delay, _seconds_in(retry_after))
            self._on_retry(f"{problem}; trying again in {wait} s")
            time.sleep(wait)
            delay = min(2 * delay, _LONGEST_DELAY_SECONDS)

    def _post(self, event_id: str, body: str) -> tuple[int, str]:
        """The answer's status and Retry-After. Its body is never read."""
        now = datetime.now(UTC)
        headers = {
            "content-type": "application/json",
            "webhook-id": event_id,
            "webhook-timestamp": str(int(now.timestamp())),
            "webhook-signature": self._signer.sign(event_id, now, body),
        }
        with self._client.stream(
            "POST", self._url, headers, body.encode(), timeout=_TIMEOUT_SECONDS
        ) as answer:
            return answer.status, answer.headers.get("retry-after", "")


def _seconds_in(retry_after: str) -> int:
    """The header holds seconds or a date. Anything else asks for no wait."""
    try:
        date = parsedate_tz(retry_after)
        seconds = mktime_tz(date) - time.time() if date else int(retry_after)
    except (ValueError, OverflowError):
        return 0
    return math.ceil(min(seconds, _LONGEST_RETRY_AFTER_SECONDS))
