from tests.billing.purchases.shop import catalog
from tests.support.stripe_events import bought, pack_session, refunded, send

GRANTED = "purchases.granted"


async def test_the_audit_finds_a_paid_pack_without_its_grant(api, deployment, rehearsal):
    await deployment.apply(catalog())
    buyer = await api.new_tenant()
    await send(api, bought(session := pack_session(buyer, "bundle")), refunded(session, 1000))
    await rehearsal.passes(GRANTED)

    await send(api, bought(pack_session("stranger")))
    await rehearsal.finds(GRANTED, "An unknown tenant", "parked for unknown_tenant")
    await rehearsal.execute("DELETE FROM quotum.grants WHERE dimension = 'minutes'")
    await rehearsal.finds(GRANTED, session["id"], "its grant of minutes is gone")
    await rehearsal.execute("DELETE FROM quotum.purchases")
    await rehearsal.finds(GRANTED, session["id"], "its purchase is gone")
