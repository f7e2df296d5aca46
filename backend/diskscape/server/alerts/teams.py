"""Renders a notification as an Adaptive Card for a Teams workflow."""

import json

from diskscape.server.alerts.notification import Entry, Notification
from diskscape.server.db.base import JsonObject

# Teams refuses a message of more than about 28 kB.
_MOST_BYTES = 24_000
_COLOURS = {"critical": "Attention", "warning": "Warning", "ok": "Good"}


def card(notification: Notification) -> JsonObject:
    body = [_line(_run(notification.subject[:500], weight="Bolder", size="Medium", color=_colour(notification.tone)))]
    body += [_line(_run(paragraph)) for paragraph in notification.paragraphs]
    blocks = [*map(_in_detail, notification.detailed), *map(_in_brief, notification.listed)]
    room, left_out = _MOST_BYTES - len(json.dumps(body)), notification.omitted
    for block in blocks:
        room -= len(json.dumps(block))
        if room >= 0:
            body.append(block)
        else:
            left_out += 1
    if left_out:
        body.append(_line(_run(f"{left_out} more in Diskscape.")))
    link = notification.detailed[0].link if len(notification.detailed) == 1 else notification.link
    content = {
        "type": "AdaptiveCard",
        "version": "1.4",
        "msteams": {"width": "Full"},
        "body": body,
        "actions": [{"type": "Action.OpenUrl", "title": "Open in Diskscape", "url": link}],
    }
    attachment = {"contentType": "application/vnd.microsoft.card.adaptive", "content": content}
    return {"type": "message", "attachments": [attachment]}


def _in_detail(entry: Entry) -> JsonObject:
    lines = [_in_brief(entry), *([_line(_run(entry.note))] if entry.note else [])]
    lines += [_line(_run(f"{name}: ", weight="Bolder"), _run(value)) for name, value in entry.facts.items()]
    lines += [_line(_run(" ".join([when, *who]))) for when, who in entry.who_changed_it]
    lines += [_line(_run(f"{number}. {step}")) for number, step in enumerate(entry.fix_steps, 1)]
    lines += [_line(_run(command, fontType="Monospace")) for command in (entry.fix_az or "").splitlines() if command]
    return {"type": "Container", "separator": True, "items": lines}


def _in_brief(entry: Entry) -> JsonObject:
    label = _run(f"{entry.label.capitalize()} ", weight="Bolder", color=_colour(entry.tone))
    link = {"type": "Action.OpenUrl", "url": entry.link}
    return _line(label, _run(f"{entry.location}: {entry.summary}", selectAction=link))


def _colour(tone: str) -> str:
    return _COLOURS.get(tone, "Default")


def _line(*runs: JsonObject) -> JsonObject:
    return {"type": "RichTextBlock", "spacing": "Small", "inlines": list(runs)}


def _run(text: str, **style: object) -> JsonObject:
    """Unlike a TextBlock or a FactSet, a TextRun is not read as Markdown. It would still expand {{DATE()}}."""
    return {"type": "TextRun", "text": text.replace("{{", "{\u200b{"), **style}
