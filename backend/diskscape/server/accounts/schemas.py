"""Bodies of the account routes."""

from datetime import datetime
from typing import Annotated

from pydantic import AfterValidator, Field, StringConstraints

from diskscape.server.settings import check_address
from diskscape.server.settings.model import UserRole
from diskscape.server.web import In, Line, Name, Out, Zone

Password = Annotated[str, StringConstraints(max_length=1000)]
Email = Annotated[Line, AfterValidator(lambda address: address and check_address(address))]
"""Empty for none."""
Landscapes = Annotated[
    Annotated[list[Name], Field(min_length=1, max_length=500)] | None,
    Field(description="By name. Null for all that the caller has"),
]


class AccessOut(Out):
    landscapes: list[str] | None = Field(None, description="Null for all")
    landscapes_by_role: dict[UserRole, list[str]] = Field(
        {}, description="The roles that apply in only some of those landscapes"
    )


class SignInIn(In):
    username: Line
    password: Password


class MeOut(AccessOut):
    id: int | None = Field(description="Null for a token with no owner")
    username: str
    display_name: str
    role: UserRole
    must_change_password: bool
    single_sign_on: bool
    time_zone: str | None = None


class TimeZoneIn(In):
    time_zone: Zone


class SingleSignOnOut(Out):
    name: str
    url: str = Field(description="Where a browser begins. Add `page` to name the page to come back to")


class SignInMethodsOut(Out):
    single_sign_on: SingleSignOnOut | None
    refusal: str | None = Field(description="Why this browser's single sign-on has just failed")


class SessionOut(Out):
    id: int
    username: str
    address: str
    user_agent: str
    created_at: datetime
    active_at: datetime
    expires_at: datetime = Field(description="The latest time at which it ends")
    is_current: bool


class PasswordIn(In):
    current_password: Password
    new_password: Annotated[Password, StringConstraints(min_length=12)]


class UserIn(In):
    username: Annotated[str, StringConstraints(strip_whitespace=True, pattern=r"^[A-Za-z0-9][A-Za-z0-9._@-]{0,99}$")]
    display_name: Line = ""
    email: Email = Field("", description="For mail about waivers and sign-offs")
    time_zone: Zone | None = Field(None, description="The time zone of that mail")
    role: UserRole
    landscapes: Landscapes = None


class UserChange(In):
    display_name: Name | None = None
    email: Email | None = None
    time_zone: Zone | None = None
    role: UserRole | None = None
    active: bool | None = None
    landscapes: Landscapes = None


class UserOut(AccessOut):
    id: int
    username: str
    display_name: str
    role: UserRole
    email: str
    time_zone: str | None
    active: bool
    password_is_temporary: bool
    single_sign_on: bool
    role_withdrawn_at: datetime | None = Field(
        description="The time since which the identity provider has given the user no role"
    )
    created_at: datetime
    last_sign_in_at: datetime | None


class UserWithPassword(Out):
    user: UserOut
    temporary_password: str


class TokenIn(In):
    name: Name
    role: UserRole
    expires_in_days: int | None = Field(None, ge=1, le=3650)
    landscapes: Landscapes = None


class RotationIn(In):
    overlap_hours: int = Field(24, ge=0, le=720, description="How long the old token goes on working")


class TokenOut(Out):
    id: int
    name: str
    role: UserRole
    landscapes: list[str] | None = Field(None, description="Null for all that its owner has")
    owner: UserOut | None
    created_at: datetime
    expires_at: datetime | None
    revoked_at: datetime | None
    rotated_at: datetime | None
    made_with_id: int | None = Field(description="The token that created this one. This token ends when that one does")
    pauses_at: datetime | None = Field(None, description="When it stops, unless its owner uses single sign-on again")


class TokenWithSecret(Out):
    token: TokenOut
    secret: str
