"""The only code that talks to outside services, and the manners that all of them ask for."""

import hashlib
import json
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from typing import Any, NamedTuple

import httpx
from django.conf import settings
from django.utils import timezone
from django.utils.http import parse_http_date_safe

from apps.core.exceptions import ExpectedError
from apps.sources.exceptions import (
    NO_CONTACT,
    CappedError,
    IncompleteError,
    PausedError,
    ServiceError,
)
from apps.sources.models import Contact, Pause

MEGABYTE = 2**20
MAX_REPLY_BYTES = 32 * MEGABYTE
MAX_REDIRECTS = 5
# DBpedia may think for two minutes before its first byte.
TIMEOUT = httpx.Timeout(130, connect=15)
# A reply that trickles never trips the time-out above.
MAX_TRANSFER_S = 600
USUAL_PAUSE_S = 60
LONGEST_PAUSE_S = 7 * 24 * 3600
# Wikidata sheds load with a 503 that has no Retry-After.
BUSY_STATUSES = (429, 502, 503)
BUSY_CODES = ("maxlag", "ratelimited", "cirrussearch-too-busy-error")
# How Virtuoso, Blazegraph and the proxies before them end a query that takes too long.
TIMED_OUT_STATUSES = (500, 504)


class Service(NamedTuple):
    name: str  # Endpoints of one name share their pauses.
    url: str


class Client:
    """`replies` holds the answers so far, and a question found there is not sent again."""

    def __init__(self, replies: dict[str, Any]) -> None:
        if not (contact := Contact.current()):
            raise ExpectedError(NO_CONTACT)
        self.replies = replies
        agent = f"placemusic/0.3 ({contact}) httpx/{httpx.__version__}"
        self._http = httpx.Client(headers={b"User-Agent": agent.encode()}, timeout=TIMEOUT)

    def close(self) -> None:
        self._http.close()

    def action(self, service: Service, **parameters: Any) -> dict[str, Any]:
        """Call a MediaWiki API. We only read, so we send no `maxlag`, which can last for hours."""
        query = {"format": "json", "formatversion": 2, **parameters}
        url = httpx.URL(service.url).copy_merge_params(
            {name: value for name, value in query.items() if value is not None}
        )
        return self._json(service, _check_action, "GET", url)

    def select(self, service: Service, query: str) -> list[dict[str, dict[str, str]]]:
        """Return the rows of a SPARQL query, unless the service admits that some are missing."""
        options = {
            "data": {"query": query},
            "headers": {"Accept": "application/sparql-results+json"},
        }
        reply = self._json(service, _check_select, "POST", httpx.URL(service.url), **options)
        return reply["results"]["bindings"]

    def download(self, name: str, url: str, target: Path) -> None:
        with (
            self._open(name, settings.COMMONS_FILE_HOSTS, "GET", url) as response,
            target.open("wb") as file,
        ):
            file.writelines(_chunks(name, response, settings.MAX_DOWNLOAD_MB * MEGABYTE))

    def _json(
        self,
        service: Service,
        check: Callable[[str, httpx.Headers, dict[str, Any]], None],
        method: str,
        url: httpx.URL,
        **options: Any,
    ) -> dict[str, Any]:
        key = hashlib.sha256(repr([url, options]).encode()).hexdigest()
        if key not in self.replies:
            with self._open(service.name, [service.url], method, url, **options) as response:
                body = b"".join(_chunks(service.name, response, MAX_REPLY_BYTES))
            try:
                reply = json.loads(body)
            except ValueError:
                reply = None
            if not isinstance(reply, dict):
                raise IncompleteError(f"{service.name}'s reply was cut short, or is not JSON.")
            check(service.name, response.headers, reply)
            self.replies[key] = reply
        return self.replies[key]

    @contextmanager
    def _open(
        self, name: str, hosts: Sequence[str], method: str, url: httpx.URL | str, **options: Any
    ) -> Iterator[httpx.Response]:
        """Redirects are followed here, since httpx would read their bodies with no limit."""
        if until := Pause.end_for(name):
            raise PausedError(name, until)
        try:
            url = httpx.URL(url)
            for _ in range(MAX_REDIRECTS + 1):
                if _origin(url) not in {_origin(httpx.URL(host)) for host in hosts}:
                    raise ServiceError(f"{name} points to {_origin(url)}, not a configured host.")
                with self._http.stream(method, url, **options) as response:
                    if not response.has_redirect_location:
                        _check_status(name, response)
                        yield response
                        return
                    url = url.join(response.headers["Location"])
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.InvalidURL) as error:
            raise ServiceError(f"{name} cannot be reached ({error}).") from error
        except httpx.HTTPError as error:
            raise IncompleteError(f"{name}'s reply was cut short ({error}).") from error
        raise ServiceError(f"{name} redirected more than {MAX_REDIRECTS} times.")


def _origin(url: httpx.URL) -> str:
    return f"{url.scheme}://{url.netloc.decode()}"


def _chunks(name: str, response: httpx.Response, max_bytes: int) -> Iterator[bytes]:
    deadline, size = time.monotonic() + MAX_TRANSFER_S, 0
    for chunk in response.iter_bytes():
        if (size := size + len(chunk)) > max_bytes:
            raise ServiceError(f"{name} sent more than the limit of {max_bytes / MEGABYTE:g} MB.")
        if time.monotonic() > deadline:
            raise ServiceError(f"{name} took more than {MAX_TRANSFER_S} s to send its reply.")
        yield chunk


def _check_status(name: str, response: httpx.Response) -> None:
    status = response.status_code
    if status in BUSY_STATUSES:
        raise _pause(name, response.headers)
    if status == 206:
        raise IncompleteError(f"{name} sent only part of its answer.")
    if status != 200:
        kind = IncompleteError if status in TIMED_OUT_STATUSES else ServiceError
        raise kind(f"{name} answered {status} {response.reason_phrase}.")


def _check_action(name: str, headers: httpx.Headers, reply: dict[str, Any]) -> None:
    if error := reply.get("error"):
        if error.get("code") in BUSY_CODES:
            raise _pause(name, headers)
        raise ServiceError(f"{name} answered: {error.get('info') or error.get('code')}")


def _check_select(name: str, headers: httpx.Headers, reply: dict[str, Any]) -> None:
    """Virtuoso, which serves DBpedia, answers 200 to a cut query, and may say so in headers."""
    if "X-SPARQL-Anytime" in headers or headers.get("X-SQL-State") == "S1TAT":
        raise IncompleteError(f"{name} ran out of time, and sent only part of its answer.")
    if "X-SPARQL-MaxRows" in headers:
        raise CappedError(f"{name} capped its answer at {headers['X-SPARQL-MaxRows']} rows.")
    if not isinstance(reply.get("results", {}).get("bindings"), list):
        raise ServiceError(f"{name}'s reply is not the result of a query.")


def _pause(name: str, headers: httpx.Headers) -> PausedError:
    """Record the wait that Retry-After asks for, in seconds or as a date."""
    now, asked = timezone.now(), headers.get("Retry-After", "")
    wait_s: float = USUAL_PAUSE_S
    if asked.isdecimal():
        wait_s = float(asked)
    elif moment_s := parse_http_date_safe(asked):
        # The service's own clock, where it gives it, since ours may differ.
        wait_s = moment_s - (parse_http_date_safe(headers.get("Date", "")) or now.timestamp())
    until = now + timedelta(seconds=min(max(wait_s, 1), LONGEST_PAUSE_S))
    Pause.objects.update_or_create(service=name, defaults={"until": until})
    return PausedError(name, until)
