"""Routes for signing in and out, for one's own account, and for managing sessions, users and API tokens."""

from datetime import timedelta

from fastapi import APIRouter, Depends, Request, Response

from diskscape.server.accounts import oidc_flow, schemas, service, sessions
from diskscape.server.accounts.auth import Admin, Anyone, Viewer, authenticate
from diskscape.server.accounts.browser import Client, refuse_other_sites, set_cookie
from diskscape.server.web import API, Id, Page, Paging, Server

router = APIRouter(tags=["accounts"])

_DEVICE_COOKIE = "diskscape_browser"
_DEVICE_LIFETIME = timedelta(days=400)  # The longest that browsers keep a cookie.


@router.get("/session/oidc", include_in_schema=False)
def start_single_sign_on(request: Request, server: Server, page: str = "/") -> Response:
    return oidc_flow.start(server, request, page)


@router.get("/session/oidc/callback", include_in_schema=False)
def finish_single_sign_on(request: Request, server: Server, state: str = "", code: str = "") -> Response:
    return oidc_flow.finish(server, request, state, code)


@router.get("/session/methods")
def get_sign_in_methods(request: Request, response: Response, server: Server) -> schemas.SignInMethodsOut:
    """What the sign-in page offers. Needs no sign-in."""
    refusal = oidc_flow.take_refusal(request, response)
    return schemas.SignInMethodsOut(single_sign_on=oidc_flow.provider(server), refusal=refusal)


@router.post("/session")
def sign_in(body: schemas.SignInIn, request: Request, response: Response, server: Server) -> schemas.MeOut:
    """Answers 429 after too many failures."""
    refuse_other_sites(request)
    me, secret, device = service.sign_in(server, body, Client.of(request), request.cookies.get(_DEVICE_COOKIE, ""))
    set_cookie(request, response, sessions.COOKIE, secret, sessions.lifetime(server.settings))
    set_cookie(request, response, _DEVICE_COOKIE, device, _DEVICE_LIFETIME, f"{API}/session")
    return me


@router.delete("/session", status_code=204)
def sign_out(caller: Anyone, response: Response) -> None:
    service.sign_out(caller)
    response.delete_cookie(sessions.COOKIE)


@router.post("/session/activity", status_code=204, dependencies=[Depends(authenticate)])
def note_activity() -> None:
    """Restarts the idle time-out, as any change does. Reading does not, because pages refresh automatically."""


@router.get("/me")
def get_me(caller: Anyone) -> schemas.MeOut:
    return service.me(caller)


@router.put("/me/password", status_code=204)
def change_password(body: schemas.PasswordIn, caller: Anyone, request: Request, response: Response) -> None:
    """Ends the user's other sessions."""
    device = service.change_password(caller, body.current_password, body.new_password)
    set_cookie(request, response, _DEVICE_COOKIE, device, _DEVICE_LIFETIME, f"{API}/session")


@router.put("/me/time-zone", status_code=204)
def set_my_time_zone(body: schemas.TimeZoneIn, caller: Viewer) -> None:
    """Mail about waivers and sign-offs gives its times in this zone."""
    service.set_time_zone(caller, body.time_zone)


@router.get("/me/sessions")
def list_my_sessions(caller: Viewer, paging: Paging) -> Page[schemas.SessionOut]:
    return service.list_sessions(caller, paging, only_own=True)


@router.delete("/me/sessions/{session_id}", status_code=204)
def revoke_my_session(session_id: Id, caller: Viewer) -> None:
    service.revoke_session(caller, session_id, only_own=True)


@router.get("/sessions")
def list_sessions(caller: Admin, paging: Paging) -> Page[schemas.SessionOut]:
    return service.list_sessions(caller, paging, only_own=False)


@router.delete("/sessions/{session_id}", status_code=204)
def revoke_session(session_id: Id, caller: Admin) -> None:
    service.revoke_session(caller, session_id, only_own=False)


@router.get("/users")
def list_users(caller: Admin, paging: Paging) -> Page[schemas.UserOut]:
    return service.list_users(caller, paging)


@router.post("/users", status_code=201)
def create_user(body: schemas.UserIn, caller: Admin) -> schemas.UserWithPassword:
    return service.create_user(caller, body)


@router.patch("/users/{user_id}")
def update_user(user_id: Id, body: schemas.UserChange, caller: Admin) -> schemas.UserOut:
    return service.update_user(caller, user_id, body)


@router.post("/users/{user_id}/password-reset")
def reset_password(user_id: Id, caller: Admin) -> schemas.UserWithPassword:
    """Sets a temporary password and ends the user's sessions."""
    return service.reset_password(caller, user_id)


@router.get("/tokens")
def list_tokens(caller: Admin, paging: Paging) -> Page[schemas.TokenOut]:
    return service.list_tokens(caller, paging)


@router.post("/tokens", status_code=201)
def create_token(body: schemas.TokenIn, caller: Admin) -> schemas.TokenWithSecret:
    """The caller owns the token, so nobody can act under another's name. The secret is shown only here."""
    return service.create_token(caller, body)


@router.post("/tokens/{token_id}/rotation", status_code=201)
def rotate_token(token_id: Id, body: schemas.RotationIn, caller: Admin) -> schemas.TokenWithSecret:
    """Makes a token with the same name, role, owner and lifetime. The old one works until the overlap ends."""
    return service.rotate_token(caller, token_id, timedelta(hours=body.overlap_hours))


@router.delete("/tokens/{token_id}", status_code=204)
def revoke_token(token_id: Id, caller: Admin) -> None:
    """Also revokes the API tokens and enrolment tokens that were made with it."""
    service.revoke_token(caller, token_id)
