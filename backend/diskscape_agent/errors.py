"""The one kind of failure that is shown as a sentence rather than a traceback."""


class AgentError(Exception):
    """Something the person at the keyboard, or reading the dashboard, can act on."""


def describe(error: BaseException) -> str:
    if isinstance(error, AgentError):
        return str(error)
    if isinstance(error, OSError):
        reason = error.strerror or str(error) or type(error).__name__
        return f"{error.filename}: {reason}" if error.filename else reason
    return f"{type(error).__name__}: {error}"
