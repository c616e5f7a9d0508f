"""The demo project's files, and the fixes that its scripted agent knows."""

_SESSIONS = '''\
"""Signed-in sessions."""

import secrets
import time

LIFETIME = 12 * 60 * 60


class Sessions:
    def __init__(self):
        self._by_token = {}

    def start(self, user_id):
        token = secrets.token_urlsafe(32)
        self._by_token[token] = (user_id, time.time())
        return token

    def user_of(self, token):
        user_id, _ = self._by_token[token]
        return user_id
'''
_TEAMS = '''\
"""Teams and their members."""

from dataclasses import dataclass, field


@dataclass
class Team:
    name: str
    seats: int
    members: set[str] = field(default_factory=set)

    def add(self, email):
        self.members.add(email)

    def has_room(self):
        return len(self.members) < self.seats
'''
_CHECKS = """\
    if email in team.members:
        raise AlreadyMember(email)
    if email in team.invited:
        raise AlreadyInvited(email)
    if not team.has_room():
        raise TeamFull(team.name)
"""
_ERRORS = """\
class AlreadyMember(Exception):
    pass


class AlreadyInvited(Exception):
    pass


class TeamFull(Exception):
    pass
"""
_INVITATIONS = f'''\
"""Inviting people to a team."""

import random

from crew import mail


{_ERRORS}

def invite(team, email):
    """Send an invitation, and return its code."""
{_CHECKS}
    code = str(random.randint(100000, 999999))
    team.invited[email] = code
    mail.send(email, f"Join {{team.name}}", f"Your code is {{code}}.")
    return code


def accept(team, email, code):
    if team.invited.get(email) != code:
        raise PermissionError("That code is not valid.")
    del team.invited[email]
    team.add(email)
'''
_README = "# crew\n\nTeams, members and sessions for a small web service.\n"

MAIN = {
    "README.md": _README,
    "crew/__init__.py": "",
    "crew/mail.py": "OUTBOX = []\n\n\ndef send(to, subject, text):\n"
    "    OUTBOX.append((to, subject, text))\n",
    "crew/sessions.py": _SESSIONS,
    "crew/teams.py": _TEAMS,
}

# Each branch: its parent, its commit's message, what it commits, and what it leaves uncommitted.
BRANCHES = {
    "add-invitations": (
        "main",
        "Invite people to a team by e-mail",
        {
            "README.md": _README + "\nMembers join by invitation: see `crew/invitations.py`.\n",
            "crew/invitations.py": _INVITATIONS,
            "crew/teams.py": _TEAMS.replace(
                "=set)\n", "=set)\n    invited: dict[str, str] = field(default_factory=dict)\n"
            ).replace("len(self.members) <", "len(self.members) + len(self.invited) <"),
        },
        {
            "tests/test_invitations.py": "from crew.invitations import accept, invite\n"
            "from crew.teams import Team\n\n\n"
            "def test_an_invited_person_can_join():\n"
            '    team = Team("Docs", seats=2)\n'
            '    accept(team, "new@example.com", invite(team, "new@example.com"))\n'
            '    assert team.members == {"new@example.com"}\n'
        },
    ),
    "resend-invitations": (
        "add-invitations",
        "Send an invitation again",
        {
            "crew/invitations.py": _INVITATIONS
            + "\n\ndef resend(team, email):\n    del team.invited[email]\n"
            "    return invite(team, email)\n"
        },
        {},
    ),
    "expire-sessions": (
        "main",
        "Expire sessions after their lifetime",
        {
            "crew/sessions.py": _SESSIONS.replace(
                "        user_id, _ = self._by_token[token]\n",
                "        user_id, started = self._by_token[token]\n"
                "        if time.time() - started > LIFETIME:\n"
                "            del self._by_token[token]\n"
                "            raise KeyError(token)\n",
            )
        },
        {},
    ),
}

# Code that a comment may select, the replacements that follow, and what the agent says of them.
FIXES = [
    (
        _CHECKS + _ERRORS,
        [
            (_ERRORS, 'class InviteRejected(Exception):\n    """Its message says why."""\n'),
            ("AlreadyMember(email)", 'InviteRejected(f"{email} is a member already.")'),
            ("AlreadyInvited(email)", 'InviteRejected(f"{email} has been invited already.")'),
            ("TeamFull(team.name)", 'InviteRejected(f"{team.name} has no free seat.")'),
        ],
        "There is now one `InviteRejected`, whose message gives the reason.",
    ),
    (
        "import random\n    code = str(random.randint(100000, 999999))\n",
        [
            ("import random", "import secrets"),
            ("str(random.randint(100000, 999999))", "secrets.token_urlsafe(16)"),
        ],
        "Codes now come from `secrets`, and are too long to guess.",
    ),
]
