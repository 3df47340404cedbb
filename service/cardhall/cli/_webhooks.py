"""Sending events as Standard Webhooks."""

import json
import time
from collections.abc import Callable
from contextlib import closing
from datetime import UTC, datetime
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from itertools import count
from typing import Final
from urllib.parse import urlsplit

from standardwebhooks.webhooks import EmptyWebhookSecretError, Webhook

from cardhall.cli._failures import Failure, WrongUse

_TIMEOUT_SECONDS: Final = 15
_FIRST_DELAY_SECONDS: Final = 1
_LONGEST_DELAY_SECONDS: Final = 60
_GONE: Final = 410  # By the standard, the receiver wants no more.


class WebhookSender:
    """One at a time and in order. Only a 2xx answer counts, and redirects are not followed."""

    def __init__(
        self, url: str, secret: str, tries: float, on_retry: Callable[[str], object]
    ) -> None:
        try:
            self._url = urlsplit(url)
            self._host, self._port = self._url.hostname or "", self._url.port
            if self._url.scheme not in ("http", "https") or not self._host or self._url.username:
                raise ValueError
        except ValueError:
            raise WrongUse("--post takes a URL like https://HOST/PATH, with no user name") from None
        try:
            self._signer = Webhook(secret)
        except (ValueError, EmptyWebhookSecretError):
            raise WrongUse("--webhook-secret must be whsec_ followed by base64") from None
        self._tries = tries
        self._on_retry = on_retry

    def send(self, event_id: str, event: object) -> None:
        body, delay = json.dumps(event), _FIRST_DELAY_SECONDS
        for tries in count(1):
            try:
                status = self._post(event_id, body)
            except (OSError, HTTPException) as error:
                status, problem = 0, f"{self._host} did not answer ({error})"
            else:
                problem = f"{self._host} answered {status}"
            if 200 <= status < 300:
                return
            if status == _GONE or tries >= self._tries:
                raise Failure(f"{problem}; the next run starts with the same item")
            self._on_retry(f"{problem}; trying again in {delay} s")
            time.sleep(delay)
            delay = min(2 * delay, _LONGEST_DELAY_SECONDS)

    def _post(self, event_id: str, body: str) -> int:
        url, now = self._url, datetime.now(UTC)
        headers = {
            "content-type": "application/json",
            "webhook-id": event_id,
            "webhook-timestamp": str(int(now.timestamp())),
            "webhook-signature": self._signer.sign(event_id, now, body),
        }
        connect = HTTPSConnection if url.scheme == "https" else HTTPConnection
        with closing(connect(self._host, self._port, timeout=_TIMEOUT_SECONDS)) as connection:
            target = (url.path or "/") + (f"?{url.query}" if url.query else "")
            connection.request("POST", target, body.encode(), headers)
            return connection.getresponse().status
