from diskscape.server.golive.schemas import Record, RevocationOut


def render(record: Record, seal: str | None, revocation: RevocationOut | None) -> bytes:
    raise NotImplementedError
