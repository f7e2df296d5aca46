"""Routes for enrolling hosts, for their agents' credentials and for deciding on clones."""

from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request, Response

from diskscape.server.accounts.auth import BEARER, Admin, Viewer, bearer_token
from diskscape.server.accounts.browser import Client
from diskscape.server.hosts import schemas, service
from diskscape.server.web import Id, Line, Page, Paging, Server, public_url

router = APIRouter(tags=["hosts"])


def enrolment_token_id(request: Request, server: Server, _: Annotated[object, BEARER] = None) -> int:
    return service.enrolment_token_id(server, bearer_token(request), Client.of(request))


@router.get("/agent-credentials")
def list_agent_credentials(
    caller: Admin, paging: Paging, q: Annotated[Line, Query(description="Part of a host's name")] = ""
) -> Page[schemas.AgentCredentialOut]:
    return service.list_agent_credentials(caller, paging, q)


@router.delete("/agent-credentials/{credential_id}", status_code=204)
def revoke_agent_credential(credential_id: Id, caller: Admin) -> None:
    """Also revokes those of the hosts in `shared_with`. A host keeps its history, and can no longer report."""
    service.revoke_agent_credential(caller, credential_id)


@router.post("/enrolments", status_code=201)
def enrol(
    body: schemas.EnrolmentIn, token_id: Annotated[int, Depends(enrolment_token_id)], response: Response, server: Server
) -> schemas.EnrolmentOut:
    """Takes an enrolment token. Answers 200 to a retry, and 409 if the machine resembles an existing host.

    A host that was imported or found in Azure, and has no agent, is taken over by the agent of its VM.
    """
    host, is_new = service.enrol(server, token_id, body)
    response.status_code = 201 if is_new else 200
    return host


@router.get("/enrolment-tokens")
def list_enrolment_tokens(caller: Admin, paging: Paging) -> Page[schemas.EnrolmentTokenOut]:
    return service.list_enrolment_tokens(caller, paging)


@router.post("/enrolment-tokens", status_code=201)
def create_enrolment_token(
    body: schemas.EnrolmentTokenIn, caller: Admin, request: Request
) -> schemas.EnrolmentTokenWithSecret:
    """One token enrols any number of hosts until it expires. The secret is shown only here."""
    return service.create_enrolment_token(caller, body, public_url(request))


@router.delete("/enrolment-tokens/{token_id}", status_code=204)
def revoke_enrolment_token(token_id: Id, caller: Admin) -> None:
    """Hosts that enrolled with it keep their own credentials."""
    service.revoke_enrolment_token(caller, token_id)


@router.get("/host-claims")
def list_host_claims(caller: Viewer, paging: Paging) -> Page[schemas.ClaimOut]:
    """Machines that were refused with 409 and await a decision."""
    return service.list_host_claims(caller, paging)


@router.post("/host-claims/{claim_id}/decision", status_code=204)
def decide_host_claim(claim_id: Id, body: schemas.DecisionIn, caller: Admin) -> None:
    """A replacement takes over the existing host's history, and the machine before it can no longer report."""
    service.decide_host_claim(caller, claim_id, body)
