"""Login sessions."""

from app.db import db, now


def log_in(user, token):
    db.insert("sessions", user=user.id, token=token, updated_at=now(), last_seen=now())


def load(token):
    """Runs on every request."""
    session = db.find("sessions", token=token)
    if session is None:
        raise LoginRequired(next="/login")
    db.update("sessions", session.id, last_seen=now())
    return session
