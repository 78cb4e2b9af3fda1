"""What django-axes knows of whoever tries to log in."""

from ipaddress import IPv6Address

from django.http import HttpRequest

from apps.core.throttles import address_hash_of


def pseudonymous_address(request: HttpRequest) -> str:
    """Return the hash of the caller's address, in the shape of an address, which axes needs."""
    return str(IPv6Address(bytes.fromhex("fd" + address_hash_of(request)[:30])))
