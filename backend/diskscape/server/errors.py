"""Refusals with a message for the user. The API answers with `status`, and the command line prints the message."""

import math
from datetime import timedelta


class Refusal(Exception):
    status = 400

    @property
    def headers(self) -> dict[str, str]:
        return {}


class Unauthenticated(Refusal):
    status = 401

    @property
    def headers(self) -> dict[str, str]:
        return {"WWW-Authenticate": "Bearer"}


class Forbidden(Refusal):
    status = 403


class NotFound(Refusal):
    status = 404


class Conflict(Refusal):
    status = 409


class TooLarge(Refusal):
    status = 413


class Invalid(Refusal):
    status = 422


class TooManyRequests(Refusal):
    status = 429

    def __init__(self, message: str, retry_after: timedelta) -> None:
        super().__init__(message)
        self.retry_after = retry_after

    @property
    def headers(self) -> dict[str, str]:
        return {"Retry-After": str(max(1, math.ceil(self.retry_after.total_seconds())))}


class ProviderFailed(Refusal):
    status = 502
