"""Undoes what terminals, editors and Windows do to command output."""

import codecs
import re

_ESCAPES = re.compile(r"\x1b\[[0-9;?]{0,32}[A-Za-z]")
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_PROMPT = re.compile(
    r"""(?:\[[\w.-]+@[^\]]+\]\ ?[#$%]       # [root@host ~]#
        |[\w.@-]+:[~/]\S*\ ?[#$>]           # host:~ #   user@host:/tmp$
        |[\w.-]+:[a-z0-9]{3}adm\ \d+>       # host:prdadm 51>
        |[\w.-]+@[\w.-]+\ ?[#$>%]
        |(?:ba)?sh-[\d.]+[#$]
        |PS\ \S+>
        |\$)
        (?:$|\ (?!on\ /|\ */))              # an NFS export may end in $""",
    re.VERBOSE,
)


def decode(data: bytes) -> str:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16", "replace")
    sample = data[:200]
    if sample.count(0) > len(sample) // 3:
        return data.decode("utf-16-be" if sample[0] == 0 else "utf-16-le", "replace")
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data.decode("cp1252", "replace")


def printable(text: str) -> str:
    """One line that is safe to store and to print: control characters and broken surrogates are marked."""
    return _UNPRINTABLE.sub("\ufffd", text.replace("\n", " ").replace("\t", " "))


def normalise(text: str) -> str:
    """Plain spaces and line feeds, with prompt lines blanked so that line numbers hold."""
    text = _ESCAPES.sub("", text).replace("\r\n", "\n").replace("\r", "\n")
    text = re.sub("[\u00a0\u2007\u202f]", " ", re.sub("[\ufeff\u200b]", "", text))
    lines = _UNPRINTABLE.sub("\ufffd", text).split("\n")
    return "\n".join("" if _PROMPT.match(line.lstrip()[:300]) else line.rstrip() for line in lines)
