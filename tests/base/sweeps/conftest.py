import pytest

from tests.support.receivers import partner_server, smtp_server
from tests.support.subscriptions import hold
from tests.support.workers import working


class Audience:
    """A worker, with a partner and a mail server that hear its notices."""

    def __init__(self, worker, partner, mailbox):
        self.worker, self.partner, self.mailbox = worker, partner, mailbox

    async def after(self, sweep):
        """The tenants whom a run told of, each by one e-mail and one webhook."""
        run = await self.worker.sweep(sweep)
        assert (run.status, run.failed) == ("succeeded", 0)
        return await self.told()

    async def told(self):
        await self.worker.idle()
        mailed = sorted(mail["To"].addresses[0].username for mail in self.mailbox.received)
        assert len(self.partner.received) == len(mailed)
        assert all(any(t.encode() in p.body for p in self.partner.received) for t in mailed)
        self.mailbox.received.clear()
        self.partner.received.clear()
        return mailed


@pytest.fixture
async def audience(deployment, redis_url, api):
    async with (
        partner_server() as partner,
        smtp_server() as mailbox,
        working(deployment, redis_url, smtp_url=mailbox.url) as worker,
    ):
        notices = ("trial.warning_sent", "dunning.notice_sent", "membership.expired")
        await partner.subscribe(api, *notices)
        yield Audience(worker, partner, mailbox)


@pytest.fixture
def customer(api):
    """Makes a tenant with an e-mail address, unless it exists, and a Pro subscription for it."""
    known = set()

    async def subscribe(name, time_zone="UTC", plan="pro", **terms):
        if name not in known:
            await api.new_tenant(id=name, email=f"{name}@example.com", time_zone=time_zone)
            known.add(name)
        return await hold(api, plan, name, **terms)

    return subscribe
