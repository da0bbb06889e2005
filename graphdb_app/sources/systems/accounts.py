"""The one rule for accounts that are not people."""

import re
from functools import lru_cache

BOT = "bots"
PLACEHOLDER = "placeholders and deleted accounts"
LIST = "mailing lists and shared mailboxes"

# These match a whole name, login or mailbox: Talbot, Ann Jenkins and travis@ are people.
_BOT = re.compile(
    r"""
    .*\[bot\] | app/.+ | (.*[-_. ])?(ro)?bot | bot[-_].+ | (slack|build|release|ci|dependa|depend[ae]ncy)bot
    | (.*[-_.+])?(no|do[-_.]?not)[-_.]?reply([-_.+].*)? | mailer-daemon | postmaster | notifications?
    | (.*[-_.])?bounces?([-+].*)? | automation(\ for\ jira)? | jira(\ automation|\ .*\ widget)?
    | github([- ]actions?)? | actions-user | gitlab([- ]ci)? | web-flow | confluence | bitbucket
    | dependabot-preview | renovate | greenkeeper | codecov(-io|-commenter)? | coveralls | mergify | netlify
    | vercel | sonar(qube)?cloud | pre-commit-ci | copilot(-swe-agent|-pull-request-reviewer)? | coderabbitai
    | claassistant | allcontributors | meeseeksmachine | weblate | stale | bors | cursoragent
    | jenkins([- ]ci)? | travis[- ]ci | circleci | teamcity | ci
    """,
    re.VERBOSE,
)
_PLACEHOLDER = re.compile(
    r"app/|ghost|unassigned|anonymous|nobody|unknown|none|null|n/a|tb[acd]|-+|\?+|your name|root"
    r"|(former|deleted|deactivated|private|unknown) (user|account)|\(no author\)"
)
_LIST = re.compile(
    r"all|all[-_.].+|.+-(all|team|staff|list|devel|dev|users|announce|discuss|request|owner)|.+[_.]team"
    r"|everyone|everybody|team|staff|company|announce(ments)?|newsletter|info|support|helpdesk|sales|office"
)
_LIST_HOST = re.compile(r"lists?\..+|googlegroups\.com|groups\.io")
_MADE_UP_ADDRESS = re.compile(
    r"(root|none|unknown|nobody|you|user|your[._]?e?mail|e?mail)@.*|.*@(localhost(\.localdomain)?|.*\(none\))"
)


@lru_cache(maxsize=2**16)
def not_a_person(name: str = "", email: str = "", login: str = "") -> str | None:
    """`BOT` or `PLACEHOLDER` if the account is one. A real address or login outweighs a blank name."""
    name, email, login = (text[:200].strip().casefold() for text in (name, email, login))
    mailbox = email.partition("@")[0]
    if name.split()[1:] == [mailbox]:  # a surname
        mailbox = ""
    if any(_BOT.fullmatch(text) for text in (name, mailbox, login)):
        return BOT
    if not is_personal(email) and _PLACEHOLDER.fullmatch(login or name):
        return PLACEHOLDER
    return None


def is_personal(email: str) -> bool:
    """Whether an address says who someone is; many people have been root@localhost."""
    mailbox, _, host = email.casefold().partition("@")
    return bool(mailbox and host) and not _MADE_UP_ADDRESS.fullmatch(f"{mailbox}@{host}")


def looks_like_list(email: str) -> bool:
    """For the groups that mail servers expand without leaving a `List-Id`."""
    mailbox, _, host = email.partition("@")
    return bool(_LIST.fullmatch(mailbox) or _LIST_HOST.fullmatch(host))
