"""Removing mount credentials from text.

A password can hold commas, quotes and spaces, so its end cannot be found. After a credential, a line therefore keeps
only the words that are known to be something else.
"""

import re

MARK = "REDACTED"

_CREDENTIAL = re.compile(
    r"""(?<![\w./])(?:
        (?:\w[\w.-]{0,40})?(?:pass|pwd|secret|token|cred|key)[\w.-]{0,40}
        | user(?:name)?\d? | dom(?:ain)? | workgroup | sas | sig
    )[ \t]*=""",
    re.IGNORECASE | re.VERBOSE,
)
_QUOTED_VALUE = re.compile(r"""=[ \t]*(?:"(?:\\.|[^"\\])*"|'[^']*')""")
_HARMLESS_OPTION = re.compile(
    r"""ro | rw | defaults | nofail | _netdev | bind | hard | soft | nosharesock | mfsymlinks | mapposix | allow_other
    | (?:no)?(?:auto|exec|suid|dev|perm|brl|unix|serverino|forceuid|forcegid|atime|relatime|barrier)
    | x-systemd\.automount
    | (?:vers|uid|gid|file_mode|dir_mode|rsize|wsize|bsize|actimeo|timeo|retrans|nconnect|port|addr)=[\d.]+
    | (?:sec|cache|iocharset|fstype|proto|x-systemd\.[a-z-]+)=[\w./:-]+""",
    re.VERBOSE,
)
# What follows the options: mount's bracket, fstab's two numbers, or the location in an autofs map.
_ENDING = re.compile(r"(?:\)|(?:[ \t]+\d){1,2}|[ \t]+[\w.-]*:/\S*)[ \t]*$")
_URL_USER = re.compile(r"(^|[\s:'\"]|^What=)//\S*@")
_BARE_USER = re.compile(r"(^|[\s#]|^What=)[\w.%+\\-]+(?::(?!/)\S*@|@(?=[\w.-]+\\?:))")
_URL_QUERY = re.compile(r"(://[^\s?]*)\?\S+")
_COMMENT = re.compile(r"(?:^|\s)#.*")


def redact(text: str) -> str:
    return "\n".join(_redact_line(line) for line in text.split("\n"))


def redact_table(text: str) -> str:
    """For fstab and autofs maps. Comments go altogether: no pattern can spot a password noted in prose."""
    lines = (_COMMENT.sub("", _redact_line(line)).rstrip() for line in text.split("\n"))
    return "".join(line + "\n" for line in lines if line)


def _redact_line(line: str) -> str:
    line = _URL_USER.sub(r"\1//", line)
    line = _BARE_USER.sub(r"\1", line)
    line = _URL_QUERY.sub(r"\1", line)
    return _without_credential_options(line)


def _without_credential_options(line: str) -> str:
    credential = _CREDENTIAL.search(line)
    if credential is None:
        return line
    rest = _QUOTED_VALUE.sub("=", line[credential.start() :].rstrip())
    ending = _ENDING.search(rest)
    words = re.split(r"[,\s]+", rest[: ending.start()] if ending else rest)
    kept = [word for word in words if _HARMLESS_OPTION.fullmatch(word)]
    return line[: credential.start()] + ",".join([MARK, *kept]) + (ending.group() if ending else "")
