"""Bodies of the account routes."""

from datetime import datetime
from typing import Annotated

from pydantic import AfterValidator, Field, StringConstraints

from diskscape.server.db.accounts import UserRole
from diskscape.server.settings import check_address
from diskscape.server.web import In, Line, Name, Out

Password = Annotated[str, StringConstraints(max_length=1000)]
Email = Annotated[Line, AfterValidator(lambda address: address and check_address(address))]
"""Empty for none."""


class SignInIn(In):
    username: Line
    password: Password


class MeOut(Out):
    id: int | None = Field(description="Null for a token with no owner")
    username: str
    display_name: str
    role: UserRole
    must_change_password: bool


class PasswordIn(In):
    current_password: Password
    new_password: Annotated[Password, StringConstraints(min_length=12)]


class UserIn(In):
    username: Annotated[str, StringConstraints(strip_whitespace=True, pattern=r"^[A-Za-z0-9][A-Za-z0-9._@-]{0,99}$")]
    display_name: Line = ""
    email: Email = Field("", description="For mail about waivers and sign-offs")
    role: UserRole


class UserChange(In):
    display_name: Name | None = None
    email: Email | None = None
    role: UserRole | None = None
    active: bool | None = None


class UserOut(Out):
    id: int
    username: str
    display_name: str
    role: UserRole
    email: str
    active: bool
    password_is_temporary: bool
    created_at: datetime
    last_sign_in_at: datetime | None


class UserWithPassword(Out):
    user: UserOut
    temporary_password: str


class TokenIn(In):
    name: Name
    role: UserRole
    expires_in_days: int | None = Field(None, ge=1, le=3650)


class TokenOut(Out):
    id: int
    name: str
    role: UserRole
    owner: UserOut | None
    created_at: datetime
    expires_at: datetime | None
    revoked_at: datetime | None


class TokenWithSecret(Out):
    token: TokenOut
    secret: str
